import fs from 'node:fs';
import path from 'node:path';
import readline from 'node:readline';
import {expect} from 'vitest';

/** Puts the state folder on a small file system in a private mount namespace, and gives a shell in there. */
export async function mountStateDisk(sandbox) {
  const disk = path.join(sandbox.root, 'disk');
  const shell = sandbox.run('unshare', ['--map-root-user', '--mount', 'sh'], {env: {DISK: disk}});
  const exitCodes = readline.createInterface(shell.stdout)[Symbol.asyncIterator]();
  async function inside(command) {
    shell.stdin.write(`${command}; echo $?\n`);
    expect((await exitCodes.next()).value).toBe('0');
  }
  await inside('mkdir "$DISK" && mount -t tmpfs -o size=16m tmpfs "$DISK"');
  fs.mkdirSync(path.dirname(sandbox.state), {recursive: true});
  fs.symlinkSync(`/proc/${shell.pid}/root${disk}`, sandbox.state);
  return inside;
}
