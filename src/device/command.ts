import type {Alert} from '../core/alert.ts';
import {SECOND_MS} from '../core/time.ts';
import {reportHealth} from '../store/health.ts';
import {run} from '../system/run.ts';
import type {Channel} from './channel.ts';

/** The name of its health record. */
export const COMMAND_HEALTH = 'channel-command';

/** The user's own command. The alert reaches it on standard input only, so session text never meets a shell. */
export function commandChannel(command: string): Channel {
  const [shell, flag] = process.platform === 'win32' ? ['powershell.exe', '-Command'] : ['/bin/sh', '-c'];
  return {
    async send(alert) {
      const input = `${JSON.stringify(payloadOf(alert))}\n`;
      const {ok, reason} = await run(shell, [flag, command], {
        input,
        timeoutMs: 10 * SECOND_MS,
        endsChildren: true,
      });
      const fault = `Your alert command did not work (${reason}). Mend "alerts.command", then run \`bellboard test\`.`;
      reportHealth(COMMAND_HEALTH, ok, ok ? 'Your alert command works.' : fault);
      if (!ok) throw new Error(fault);
      return 'alerts.command';
    },
    async withdraw() {},
  };
}

function payloadOf({session, ...alert}: Alert) {
  if (!session) return {version: 1, ...alert, session};
  const {id, agent, host, number, state, label, project, cwd} = session;
  return {version: 1, ...alert, session: {id, agent, host, number, state, label, project, cwd}};
}
