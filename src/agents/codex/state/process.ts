import {processRef, readArguments, readCommandLine} from '../../../system/process/index.ts';
import type {Host} from './records.ts';

const TAKES_VALUE =
  /^(?:-[acCimps]|--(?:add-dir|ask-for-approval|cd|config|disable|enable|env|image|local-provider|model|profile|remote|sandbox))$/;

/** How a Codex process runs its threads, by its arguments. `other` is a server of its own, as in an editor. */
export function modeOf([program, ...args]: string[]): Host['mode'] {
  if (!program) return 'other';
  const command = args.find((arg, index) => !arg.startsWith('-') && !TAKES_VALUE.test(args[index - 1] ?? ''));
  if (command === 'exec' || command === 'e' || command === 'review') return 'exec';
  if (command !== 'app-server' && command !== 'mcp-server') return 'terminal';
  return args.some((arg) => /^--managed-daemon$|\b(?:unix|ws):\/\//.test(arg)) ? 'daemon' : 'other';
}

/** The Codex process with this pid. Linux only. */
export function hostAt(pid: number): Host {
  return {process: processRef(pid), mode: modeOf(readArguments(pid))};
}

/** The same, where there is no `/proc`. */
export function hostByCommandLine(pid: number): Host {
  // `ps` joins the arguments with spaces, which the program's own path may hold too.
  const args = readCommandLine(pid).replace(/^(?:.*?\/)??codex[^\s/]*(?=\s|$)/, 'codex');
  return {process: processRef(pid), mode: modeOf(args.split(' '))};
}
