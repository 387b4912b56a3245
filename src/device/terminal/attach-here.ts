import {spawnSync} from 'node:child_process';
import type {TerminalLocation} from '../../core/terminal-location.ts';

/** Gives this process's terminal to a location's attach command until the command ends, and returns its exit code. */
export function attachHere({
  command: [program = '', ...args],
  env,
}: NonNullable<TerminalLocation['attach']>): number {
  const {status, error} = spawnSync(program, args, {stdio: 'inherit', env: {...process.env, ...env}});
  if (error) throw error;
  return status ?? 1;
}
