import fs from 'node:fs';
import {pickTerminalEnv, type TerminalEnv} from '../core/place.ts';

/** The terminal's variables of another process of this user. Empty where only a hook can tell: off Linux. */
export function terminalEnvOf(pid: number): TerminalEnv {
  try {
    const pairs = fs.readFileSync(`/proc/${pid}/environ`, 'utf8').split('\0');
    return pickTerminalEnv(Object.fromEntries(pairs.map((pair) => pair.split(/=(.*)/s, 2))));
  } catch {
    return {};
  }
}
