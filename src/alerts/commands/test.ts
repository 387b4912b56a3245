import type {RunCommand} from '../../core/command.ts';
import {messageOf, UserError} from '../../core/errors.ts';
import {createLocation, pickTerminalEnv} from '../../core/terminal-location.ts';
import {cleanLine} from '../../core/text.ts';
import {areAlertsDelegated} from '../../hosts/delegated-alerts.ts';
import {readBoard} from '../../sessions/board.ts';
import {health} from '../../store/health.ts';
import {log} from '../../store/log.ts';
import {describeChannels, loadChannels} from '../channels.ts';
import type {AlertCondition} from '../model/conditions.ts';
import {toAlert} from '../model/content.ts';
import type {UserPresence} from '../model/presence.ts';
import {describeEntry} from '../model/log-lines.ts';
import {chooseRoute, type Route, type RoutingContext, whyMuted, whyQuiet} from '../model/route.ts';
import {createSampleCondition, SAMPLE_KINDS} from '../model/samples.ts';
import {findUser} from '../presence.ts';

export const run: RunCommand = async ({args, flags}) => {
  const kinds = args.length > 0 ? args : SAMPLE_KINDS;
  const samples = kinds.map((kind) => ({kind, condition: findSample(kind)}));
  const board = readBoard();
  // With no desktop, a banner falls back to a session's terminal, so the sample sessions are placed in this terminal.
  const sessions = samples.flatMap(({condition}) => condition.session ?? []);
  const channelContext = {getBoard: () => ({...board, sessions}), onButtonPress() {}};
  const definitions = await loadChannels();
  const opened = new Map(
    Object.entries(definitions).map(([name, channel]) => [name, channel.open(channelContext)]),
  );
  // The phone has a test of its own.
  const tested = describeChannels(definitions, board.settings).filter(({group}) => group !== 'phone');
  const context = {...board, nowMs: Date.now(), alertsDelegated: areAlertsDelegated(), channels: tested};
  const user = flags.force ? undefined : await findUser(board);
  const fallbacks = new Set<string>();

  for (const {kind, condition} of samples) {
    const {channels, why} = chooseChannels(condition, user, context);
    const delivered = [];
    for (const {name} of channels) {
      try {
        const deliveredBy = await opened.get(name)?.send({...toAlert(condition, 0), session: null});
        delivered.push(`${name} (${deliveredBy})`);
        const report = health.read(`channel-${name}`);
        if (report?.ok === false) fallbacks.add(report.text);
      } catch (error) {
        console.error(`${kind}: the ${name} failed: ${messageOf(error)}`);
        process.exitCode = 1;
      }
    }
    if (channels.length > 0 && delivered.length === 0) continue;
    const text = `${kind}: ${delivered.join(', ') || 'silent'}, as ${why}`;
    const entryKind = delivered.length > 0 ? 'alert' : 'silence';
    log(entryKind, text, 'test');
    console.log(describeEntry({atMs: Date.now(), kind: entryKind, session: 'test', text}).text);
  }
  for (const text of fallbacks) console.log(text);
  if (process.stdout.isTTY)
    console.log('If you missed one, `bellboard selfcheck` finds a method that works.');
  if (board.settings.phone.enabled) console.log('`bellboard phone test` tries the phone.');
};

function findSample(kind: string): AlertCondition {
  const condition = createSampleCondition(kind, createLocation(pickTerminalEnv(process.env), process.pid));
  if (condition) return condition;
  throw new UserError(
    `There is no kind of alert "${cleanLine(kind)}". Use one of: ${SAMPLE_KINDS.join(', ')}.`,
  );
}

/** The channels that the policy would choose. Without `user`, every enabled channel. */
function chooseChannels(
  condition: AlertCondition,
  user: UserPresence | undefined,
  context: RoutingContext,
): Pick<Route, 'channels' | 'why'> {
  if (!user) return {channels: context.channels.filter(({isEnabled}) => isEnabled), why: 'you gave --force'};
  const why = whyMuted(condition, context) ?? whyQuiet(context);
  return why ? {channels: [], why} : chooseRoute(condition, user, context);
}
