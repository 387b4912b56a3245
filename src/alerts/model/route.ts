import type {ChannelInfo} from '../../core/alert.ts';
import type {Board, Presence} from '../../core/board.ts';
import {isLocal} from '../../core/session.ts';
import {formatClock, SECOND_MS} from '../../core/time.ts';
import type {AlertCondition} from './conditions.ts';
import {presenceFor, type UserPresence} from './presence.ts';

const SHORT_TURN_MS = 30 * SECOND_MS;

/** The inputs that are the same for every alert in one decision. */
export interface RoutingContext extends Pick<Board, 'muted' | 'settings'> {
  nowMs: number;
  /** Another machine sends the alerts of this machine's sessions. */
  alertsDelegated: boolean;
  channels: ChannelInfo[];
}

/** Where an alert goes, and why. With no channels, `why` is the reason for the silence. */
export interface Route {
  presence: Presence;
  channels: ChannelInfo[];
  why: string;
}

/** Why this machine sends no alert for the condition, wherever the user is. */
export function whyMuted(
  {session, whySilent}: AlertCondition,
  {muted, alertsDelegated}: RoutingContext,
): string | undefined {
  if (whySilent) return whySilent;
  if (muted) return 'everything is muted';
  if (session?.muted) return 'the session is muted';
  if (session?.quiet) return "the project's .bellboard.json asks for quiet";
  if (alertsDelegated && session && isLocal(session))
    return 'bellboard on another machine sends these alerts';
  return undefined;
}

/** The reason for silence during the quiet hours. They may span midnight. */
export function whyQuiet({settings, nowMs}: RoutingContext): string | undefined {
  const [from, to] = (settings.alerts.quietHours?.split('-') ?? []).map((clock) => clock.padStart(5, '0'));
  if (from === undefined || to === undefined) return undefined;
  const [hasBegun, hasEnded] = [formatClock(nowMs) >= from, formatClock(nowMs) >= to];
  const isQuiet = from <= to ? hasBegun && !hasEnded : hasBegun || !hasEnded;
  return isQuiet ? `the quiet hours are ${settings.alerts.quietHours}` : undefined;
}

/** Looks the condition up in the routing table of the settings, and applies the rules against spam. */
export function chooseRoute(condition: AlertCondition, user: UserPresence, context: RoutingContext): Route {
  const {presence, why} = presenceFor(user, condition.session?.id);
  if (presence === 'here' && condition.kind === 'risk')
    return {
      presence,
      channels: listRoutedChannels(condition, 'nearby', context),
      why: 'a risky command is announced wherever you are',
    };

  const channels = listRoutedChannels(condition, presence, context).filter(
    ({playsSound}) => !playsSound || !user.locked,
  );
  if (channels.length === 0)
    return {
      presence,
      channels,
      why: presence === 'here' ? why : `${why}, and no channel is set for that case`,
    };
  const durationMs = condition.session?.turn?.durationMs ?? Infinity;
  if (condition.level === 'done' && presence !== 'away' && durationMs < SHORT_TURN_MS)
    return {presence, channels: [], why: 'the turn took under 30 seconds'};
  return {presence, channels, why};
}

/** The channels that an alert is escalated to when the user has left the computer, or ignores it. */
export function remoteChannels(condition: AlertCondition, context: RoutingContext): ChannelInfo[] {
  return listRoutedChannels(condition, 'away', context).filter(({remote}) => remote);
}

function listRoutedChannels(
  {level, session}: AlertCondition,
  presence: Presence,
  {settings, channels}: RoutingContext,
): ChannelInfo[] {
  const names: string[] = settings.alerts[presence][level];
  const turnMs = level === 'done' ? (session?.turn?.durationMs ?? 0) : Infinity;
  return channels.filter(
    ({name, group = name, isEnabled, minTurnMs}) =>
      isEnabled && (names.includes(name) || names.includes(group)) && turnMs >= (minTurnMs ?? -Infinity),
  );
}
