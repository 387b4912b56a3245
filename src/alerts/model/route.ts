import {isLocal} from '../../core/session.ts';
import type {ChannelInfo} from '../../core/alert.ts';
import type {Board, Presence} from '../../core/board.ts';
import {formatClock, SECOND_MS} from '../../core/time.ts';
import type {Cause} from './conditions.ts';
import {presenceFor, type UserPresence} from './presence.ts';

const SHORT_TURN_MS = 30 * SECOND_MS;

/** What holds for every alert at one moment. */
export interface Conditions extends Pick<Board, 'muted' | 'settings'> {
  nowMs: number;
  /** A desk on another machine delivers the alerts of this machine's sessions. */
  claimed: boolean;
  channels: ChannelInfo[];
}

/** Where an alert goes, and why. With no channels, `why` is the reason for the silence. */
export interface Route {
  presence: Presence;
  channels: ChannelInfo[];
  why: string;
}

/** Why the user wants no word of this cause here at all, wherever they are. */
export function whyMuted({session, whySilent}: Cause, {muted, claimed}: Conditions): string | undefined {
  if (whySilent) return whySilent;
  if (muted) return 'everything is muted';
  if (session?.muted) return 'the session is muted';
  if (session?.quiet) return "the project's .bellboard.json asks for quiet";
  if (claimed && session && isLocal(session)) return 'a desk on another machine delivers these alerts';
  return undefined;
}

/** The reason for silence during the quiet hours. They may span midnight. */
export function whyQuiet({settings, nowMs}: Conditions): string | undefined {
  const [from, to] = (settings.alerts.quietHours?.split('-') ?? []).map((clock) => clock.padStart(5, '0'));
  if (from === undefined || to === undefined) return undefined;
  const [hasBegun, hasEnded] = [formatClock(nowMs) >= from, formatClock(nowMs) >= to];
  const isQuiet = from <= to ? hasBegun && !hasEnded : hasBegun || !hasEnded;
  return isQuiet ? `the quiet hours are ${settings.alerts.quietHours}` : undefined;
}

/** Looks the cause up in the table, and applies the rules against spam. */
export function routeOf(cause: Cause, where: UserPresence, conditions: Conditions): Route {
  const {presence, why} = presenceFor(where, cause.session?.id);
  if (presence === 'here' && cause.kind === 'risk')
    return {
      presence,
      channels: cellOf(cause, 'nearby', conditions),
      why: 'a risky command is announced wherever you are',
    };

  const channels = cellOf(cause, presence, conditions).filter(({playsSound}) => !playsSound || !where.locked);
  if (channels.length === 0)
    return {presence, channels, why: presence === 'here' ? why : `${why}, and no channel is set for that`};
  const durationMs = cause.session?.turn?.durationMs ?? Infinity;
  if (cause.level === 'done' && presence !== 'away' && durationMs < SHORT_TURN_MS)
    return {presence, channels: [], why: 'the turn took under 30 seconds'};
  return {presence, channels, why};
}

/** The channels that an alert is escalated to when the user has left the computer, or ignores it. */
export function remoteChannels(cause: Cause, conditions: Conditions): ChannelInfo[] {
  return cellOf(cause, 'away', conditions).filter(({remote}) => remote);
}

function cellOf(
  {level, session}: Cause,
  presence: Presence,
  {settings, channels}: Conditions,
): ChannelInfo[] {
  const names: string[] = settings.alerts[presence][level];
  const turnMs = level === 'done' ? (session?.turn?.durationMs ?? 0) : Infinity;
  return channels.filter(
    ({name, group = name, isEnabled, minTurnMs}) =>
      isEnabled && (names.includes(name) || names.includes(group)) && turnMs >= (minTurnMs ?? -Infinity),
  );
}
