import {spawnSync} from 'node:child_process';
import type {AttachCommand} from './process.ts';

/** Gives this process's terminal to a location's attach command until the command ends, and returns its exit code. */
export function attachHere({command: [program = '', ...args], env, cwd}: AttachCommand): number {
  const {status, error} = spawnSync(program, args, {stdio: 'inherit', cwd, env: {...process.env, ...env}});
  if (error) throw error;
  return status ?? 1;
}
