import {pickTerminalEnv, TERMINAL_VARIABLES, type TerminalEnv} from '../core/place.ts';
import {terminalEnvOf} from './environ.ts';
import type {Run} from './run.ts';

/** The terminal's variables of another process of this user, for callers that can wait for `ps` off Linux. */
export async function askTerminalEnv(pid: number, ask: Run): Promise<TerminalEnv> {
  if (process.platform === 'linux') return terminalEnvOf(pid);
  // `ps` joins the variables with spaces, so a value ends where the next name starts.
  const {stdout} = await ask('ps', ['-Eww', '-o', 'command=', '-p', String(pid)]);
  const valueOf = (name: string) => new RegExp(` ${name}=(.*?)(?= \\w+=|$)`).exec(stdout)?.[1];
  return pickTerminalEnv(Object.fromEntries(TERMINAL_VARIABLES.map((name) => [name, valueOf(name)])));
}
