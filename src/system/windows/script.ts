// @bundle windows-script
import type {ChildProcess, SpawnOptions} from 'node:child_process';
import {execa} from 'execa';

/** Starts a `.cmd` or `.bat` file. Only cmd can run one, and execa quotes the arguments for it. */
export function spawnScript(file: string, args: string[], {env}: SpawnOptions): ChildProcess {
  return execa(file, args, {env, buffer: false, reject: false, windowsHide: true}) as ChildProcess;
}
