import {
  processRef,
  readArguments,
  readCommandLine,
  hasNamePrefix,
  listPids,
  type ProcessRef,
  readInteractiveCwd,
  readTerminalEnv,
} from '../../../system/process/index.ts';
import type {TerminalEnv} from '../../../core/terminal-location.ts';
import type {CodexProcess} from './records.ts';

const TAKES_VALUE =
  /^(?:-[acCimps]|--(?:add-dir|ask-for-approval|cd|config|disable|enable|env|image|local-provider|model|profile|remote|sandbox))$/;

/** How a Codex process runs its threads, by its arguments. `other` is a server of its own, as in an editor. */
export function parseMode([program, ...args]: string[]): CodexProcess['mode'] {
  if (!program) return 'other';
  const command = args.find((arg, index) => !arg.startsWith('-') && !TAKES_VALUE.test(args[index - 1] ?? ''));
  if (command === 'exec' || command === 'e' || command === 'review') return 'exec';
  if (command !== 'app-server' && command !== 'mcp-server') return 'terminal';
  return args.some((arg) => /^--managed-daemon$|\b(?:unix|ws):\/\//.test(arg)) ? 'daemon' : 'other';
}

/** The Codex process with this pid. Linux only. */
export function readCodexProcess(pid: number): CodexProcess {
  return {process: processRef(pid), mode: parseMode(readArguments(pid))};
}

/** The same, where there is no `/proc`. */
export function readCodexProcessWithPs(pid: number): CodexProcess {
  // `ps` joins the arguments with spaces, which the program's own path may hold too.
  const args = readCommandLine(pid).replace(/^(?:.*?\/)??codex[^\s/]*(?=\s|$)/, 'codex');
  return {process: processRef(pid), mode: parseMode(args.split(' '))};
}

/** A Codex process that sits in a terminal. */
export interface CodexTerminal {
  process: ProcessRef;
  env: TerminalEnv;
  cwd: string;
  args: string[];
}

/** The Codex terminal with this pid, if it is one and is this user's. Linux only. */
export function readTerminal(pid: number): CodexTerminal | undefined {
  if (!hasNamePrefix(pid, 'codex')) return undefined;
  const args = readArguments(pid);
  const cwd = readInteractiveCwd(pid);
  if (cwd === undefined || parseMode(args) !== 'terminal') return undefined;
  return {process: processRef(pid), env: readTerminalEnv(pid), cwd, args};
}

/** Every Codex terminal of this user. None off Linux. */
export function listTerminals(): CodexTerminal[] {
  return listPids().flatMap((pid) => readTerminal(pid) ?? []);
}
