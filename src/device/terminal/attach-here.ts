import {spawnSync} from 'node:child_process';
import {toSpawnCall} from '../../system/windows/programs.ts';
import type {AttachCommand} from './process.ts';

/** Gives this process's terminal to a location's attach command until the command ends, and returns its exit code. */
export function attachHere({command: [program = '', ...args], env, cwd}: AttachCommand): number {
  const call =
    process.platform === 'win32' ? toSpawnCall(program, args) : {file: program, args, shell: false};
  const {status, error} = spawnSync(call.file, call.args, {
    shell: call.shell,
    stdio: 'inherit',
    cwd,
    env: {...process.env, ...env},
  });
  if (error) throw error;
  return status ?? 1;
}
