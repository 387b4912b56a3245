import fs from 'node:fs';
import {askTerminalEnv} from '../../../system/process/ask-environ.ts';
import {listFolder} from '../../../system/files.ts';
import {processRef} from '../../../system/process/process.ts';
import {type Run, run} from '../../../system/run.ts';
import type {Mirror} from '../state/records.ts';
import {listTerminals} from '../state/terminals.ts';

/** `gone`: nothing listens there. `unknown`: something does, or might, that cannot be named. */
export type Finding = NonNullable<Mirror['terminal']> | 'gone' | 'unknown';

/** The terminal that listens on a loopback port. The port is looked up, never connected to. */
export async function findListener(port: number, threadId: string): Promise<Finding> {
  return process.platform === 'linux' ? findInProc(port, threadId) : findWithLsof(port, run);
}

function findInProc(port: number, threadId: string): Finding {
  const address = `0100007F:${port.toString(16).toUpperCase().padStart(4, '0')}`;
  const sockets = fs
    .readFileSync('/proc/net/tcp', 'utf8')
    .split('\n')
    .map((line) => line.trim().split(/ +/));
  const LISTENING = '0A';
  const inode = sockets.find(([, local, , state]) => local === address && state === LISTENING)?.[9];
  // A thread that is resumed while it still runs goes on naming its first terminal's port.
  const terminal = listTerminals().find(({process: {pid}, args}) =>
    inode ? holds(pid, `socket:[${inode}]`) : args.includes('resume') && args.includes(threadId),
  );
  if (terminal) return {process: terminal.process, env: terminal.env};
  return inode ? 'unknown' : 'gone';
}

function holds(pid: number, target: string): boolean {
  return listFolder(`/proc/${pid}/fd`).some((fd) => {
    try {
      return fs.readlinkSync(`/proc/${pid}/fd/${fd}`) === target;
    } catch {
      return false;
    }
  });
}

/** The same, where there is no `/proc`. */
export async function findWithLsof(port: number, ask: Run): Promise<Finding> {
  const {stdout, reason} = await ask('lsof', ['-nP', '-w', `-iTCP:${port}`, '-sTCP:LISTEN', '-Fp']);
  const pid = Number(/^p(\d+)$/m.exec(stdout)?.[1]);
  if (pid) return {process: processRef(pid), env: await askTerminalEnv(pid, ask)};
  // Finding nothing is the one failure that lsof does not explain.
  return reason.endsWith('exit 1') ? 'gone' : 'unknown';
}
