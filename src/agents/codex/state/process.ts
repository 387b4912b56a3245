import fs from 'node:fs';
import {processRef} from '../../../system/process/process.ts';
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

/** A process's program and arguments; none when it is gone. Linux only. */
export function argumentsOf(pid: number): string[] {
  try {
    return fs.readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0').filter(Boolean);
  } catch {
    return [];
  }
}

/** The Codex process with this pid. Linux only. */
export function hostAt(pid: number): Host {
  return {process: processRef(pid), mode: modeOf(argumentsOf(pid))};
}

/** The same, where there is no `/proc`. */
export function hostByPs(pid: number): Host {
  const {spawnSync} = process.getBuiltinModule('node:child_process');
  const {stdout} = spawnSync('/bin/ps', ['-ww', '-o', 'args=', '-p', String(pid)], {
    encoding: 'utf8',
    timeout: 1000,
  });
  // `ps` joins the arguments with spaces, which the program's own path may hold too.
  const args = stdout.replace(/^(?:.*?\/)??codex[^\s/]*(?=\s|$)/, 'codex').trim();
  return {process: processRef(pid), mode: modeOf(args.split(' '))};
}
