import {pickTerminalEnv, TERMINAL_VARIABLES, type TerminalEnv} from '../../core/terminal-location.ts';
import {environOf, parsePsEnviron} from './environ.ts';
import type {Run} from '../run.ts';

/** These variables of another process of this user, for callers that can wait for `ps` off Linux. */
export async function askEnviron(
  pid: number,
  names: readonly string[],
  ask: Run,
): Promise<Record<string, string | undefined>> {
  if (process.platform === 'linux') {
    const all = environOf(pid);
    return Object.fromEntries(names.map((name) => [name, all[name]]));
  }
  const {stdout} = await ask('ps', ['-Eww', '-o', 'command=', '-p', String(pid)]);
  return parsePsEnviron(stdout, names);
}

/** The terminal's variables of another process of this user, on any platform that has `ps`. */
export async function askTerminalEnv(pid: number, ask: Run): Promise<TerminalEnv> {
  return pickTerminalEnv(await askEnviron(pid, TERMINAL_VARIABLES, ask));
}
