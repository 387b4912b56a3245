import type {TerminalEnv} from '../../../core/terminal-location.ts';
import {
  hasNamePrefix,
  listPids,
  processRef,
  type ProcessRef,
  readArguments,
  readInteractiveCwd,
  readTerminalEnv,
} from '../../../system/process/index.ts';
import {modeOf} from './process.ts';

/** A Codex process that sits in a terminal. */
export interface Terminal {
  process: ProcessRef;
  env: TerminalEnv;
  cwd: string;
  args: string[];
}

/** The Codex terminal with this pid, if it is one and is this user's. Linux only. */
export function terminalAt(pid: number): Terminal | undefined {
  if (!hasNamePrefix(pid, 'codex')) return undefined;
  const args = readArguments(pid);
  const cwd = readInteractiveCwd(pid);
  if (cwd === undefined || modeOf(args) !== 'terminal') return undefined;
  return {process: processRef(pid), env: readTerminalEnv(pid), cwd, args};
}

/** Every Codex terminal of this user. None off Linux. */
export function listTerminals(): Terminal[] {
  return listPids().flatMap((pid) => terminalAt(pid) ?? []);
}
