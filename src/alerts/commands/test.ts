import type {Cause} from '../model/conditions.ts';
import {alertOf} from '../model/content.ts';
import {type Conditions, type Route, routeOf, whyMuted, whyQuiet} from '../model/route.ts';
import {SAMPLE_KINDS, sampleCause} from '../model/samples.ts';
import type {UserPresence} from '../model/presence.ts';
import {messageOf, UserError} from '../../core/errors.ts';
import {pickTerminalEnv, createLocation} from '../../core/terminal-location.ts';
import {cleanLine} from '../../core/text.ts';
import {describeChannels, loadChannels} from '../channels.ts';
import {findUser} from '../presence/find-user.ts';
import {readBoard} from '../../sessions/board.ts';
import {health} from '../../store/health.ts';
import {areAlertsDelegated} from '../../hosts/delegated-alerts.ts';
import {log} from '../../store/log.ts';
import type {RunCommand} from '../../core/command.ts';

export const run: RunCommand = async ({args, flags}) => {
  const samples = (args.length > 0 ? args : SAMPLE_KINDS).map((kind) => ({kind, cause: causeOf(kind)}));
  const board = readBoard();
  // With no desktop, a banner falls back to a session's terminal, and the made-up ones sit in this one.
  const sessions = samples.flatMap(({cause}) => cause.session ?? []);
  const context = {getBoard: () => ({...board, sessions}), onButtonPress() {}};
  const definitions = await loadChannels();
  const opened = new Map(Object.entries(definitions).map(([name, channel]) => [name, channel.open(context)]));
  // The phone has a test of its own.
  const tested = describeChannels(definitions, board.settings).filter(({group}) => group !== 'phone');
  const conditions = {...board, nowMs: Date.now(), claimed: areAlertsDelegated(), channels: tested};
  const where = flags.force ? undefined : await findUser(board);
  const fallbacks = new Set<string>();

  for (const {kind, cause} of samples) {
    const {channels, why} = choose(cause, where, conditions);
    const delivered = [];
    for (const {name} of channels) {
      try {
        const deliveredBy = await opened.get(name)?.send({...alertOf(cause, 0), session: null});
        delivered.push(`${name} (${deliveredBy})`);
        const report = health.read(`channel-${name}`);
        if (report?.ok === false) fallbacks.add(report.text);
      } catch (error) {
        console.error(`${kind}: the ${name} failed. ${messageOf(error)}`);
        process.exitCode = 1;
      }
    }
    if (channels.length > 0 && delivered.length === 0) continue;
    const outcome = `${kind}: ${delivered.join(', ') || 'silent'}, as ${why}`;
    log(delivered.length > 0 ? 'alert' : 'silence', outcome, 'test');
    console.log(outcome);
  }
  for (const text of fallbacks) console.log(text);
  if (board.settings.phone.enabled) console.log('`bellboard phone test` tries the phone.');
};

function causeOf(kind: string): Cause {
  const cause = sampleCause(kind, createLocation(pickTerminalEnv(process.env), process.pid));
  if (cause) return cause;
  throw new UserError(
    `There is no kind of alert "${cleanLine(kind)}". Use one of: ${SAMPLE_KINDS.join(', ')}.`,
  );
}

/** What the policy would do; or, without `where`, all that this desk has. */
function choose(
  cause: Cause,
  where: UserPresence | undefined,
  conditions: Conditions,
): Pick<Route, 'channels' | 'why'> {
  if (!where) return {channels: conditions.channels.filter(({isEnabled}) => isEnabled), why: 'you forced it'};
  const why = whyMuted(cause, conditions) ?? whyQuiet(conditions);
  return why ? {channels: [], why} : routeOf(cause, where, conditions);
}
