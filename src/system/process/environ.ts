import fs from 'node:fs';
import {pickTerminalEnv, type TerminalEnv} from '../../core/terminal-location.ts';

/** The terminal's variables of another process of this user. Empty where only a hook can tell: off Linux. */
export function terminalEnvOf(pid: number): TerminalEnv {
  return pickTerminalEnv(environOf(pid));
}

/** The whole environment of such a process. It holds secrets, so callers keep only what they name. */
export function environOf(pid: number): Record<string, string | undefined> {
  try {
    const pairs = fs.readFileSync(`/proc/${pid}/environ`, 'utf8').split('\0');
    return Object.fromEntries(pairs.map((pair) => pair.split(/=(.*)/s, 2)));
  } catch {
    return {};
  }
}

/** Picks variables from the output of `ps -E`. It joins them with spaces, so a value ends where the next name starts. */
export function parsePsEnviron(output: string, names: readonly string[]): Record<string, string | undefined> {
  const valueOf = (name: string) => new RegExp(` ${name}=(.*?)(?= \\w+=|$)`, 'm').exec(output)?.[1];
  return Object.fromEntries(names.map((name) => [name, valueOf(name)]));
}
