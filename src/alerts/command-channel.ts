import type {Alert} from '../core/alert.ts';
import type {ChannelDefinition} from '../core/channel.ts';
import {bestEffort} from '../core/errors.ts';
import {SECOND_MS} from '../core/time.ts';
import {health, reportHealth} from '../store/health.ts';
import {run} from '../system/run.ts';

const HEALTH_PART = 'channel-command';

/** The user's own command. The alert reaches it on standard input only, so session text never meets a shell. */
export const command: ChannelDefinition = {
  isEnabled: ({alerts}) => Boolean(alerts.command),
  abilities: ({privacy}) => ({
    remote: true,
    canWithdraw: false,
    canCarryButtons: false,
    showsText: privacy !== 'strict',
  }),
  open({getBoard}) {
    let lastCommand: string | null | undefined;
    return {
      send: (alert) => runCommand(() => getBoard().settings.alerts.command, alert),
      async withdraw() {},
      update({settings}) {
        const current = settings.alerts.command;
        // The health of an earlier command says nothing about the current command.
        if (lastCommand === undefined ? !current : current !== lastCommand) health.remove(HEALTH_PART);
        lastCommand = current;
      },
    };
  },
};

async function runCommand(getCommandLine: () => string | null, alert: Alert): Promise<string> {
  const commandLine = getCommandLine();
  if (!commandLine) throw new Error('"alerts.command" is not set.');
  const [shell, ...flags] =
    process.platform === 'win32' ? ['powershell.exe', '-NoProfile', '-Command'] : ['/bin/sh', '-c'];
  const input = `${JSON.stringify(toPayload(alert))}\n`;
  const {ok, reason} = await run(shell, [...flags, commandLine], {
    input,
    timeoutMs: 10 * SECOND_MS,
    endsChildren: true,
  });
  const fault = `Your alert command did not work (${reason}). Fix "alerts.command", then run \`bellboard test\`.`;
  // If the setting changed while the command ran, nothing would remove this report again.
  if (commandLine === getCommandLine())
    bestEffort(() => reportHealth(HEALTH_PART, ok, ok ? 'Your alert command works.' : fault));
  if (!ok) throw new Error(fault);
  return shell;
}

function toPayload({key, level, title, body, reminder, session}: Alert) {
  const alert = {version: 1, key, level, title, body, reminder};
  if (!session) return {...alert, session};
  const {id, agent, host, number, state, label, project, cwd} = session;
  return {...alert, session: {id, agent, host, number, state, label, project, cwd}};
}
