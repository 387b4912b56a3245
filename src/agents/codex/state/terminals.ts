import fs from 'node:fs';
import type {TerminalEnv} from '../../../core/terminal-location.ts';
import {terminalEnvOf} from '../../../system/process/environ.ts';
import {listFolder} from '../../../system/files.ts';
import {processRef, type ProcessRef} from '../../../system/process/process.ts';
import {argumentsOf, modeOf} from './process.ts';

/** A Codex process that sits in a terminal. */
export interface Terminal {
  process: ProcessRef;
  env: TerminalEnv;
  cwd: string;
  args: string[];
}

/** The Codex terminal with this pid, if it is one and is this user's. Linux only. */
export function terminalAt(pid: number): Terminal | undefined {
  try {
    if (!fs.readFileSync(`/proc/${pid}/comm`, 'utf8').startsWith('codex')) return undefined;
    const args = argumentsOf(pid);
    const hasTty = /^\/dev\/(?:pts\/|tty)/.test(fs.readlinkSync(`/proc/${pid}/fd/0`));
    if (!hasTty || modeOf(args) !== 'terminal') return undefined;
    return {
      process: processRef(pid),
      env: terminalEnvOf(pid),
      cwd: fs.readlinkSync(`/proc/${pid}/cwd`),
      args,
    };
  } catch {
    return undefined;
  }
}

/** Every Codex terminal of this user. None off Linux. */
export function listTerminals(): Terminal[] {
  return listFolder('/proc').flatMap((name) => (/^\d+$/.test(name) && terminalAt(Number(name))) || []);
}
