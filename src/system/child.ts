import type {ChildProcess} from 'node:child_process';
import type {Readable} from 'node:stream';
import {killGroup} from './process/common.ts';

/** Output past this many characters is dropped, so that a runaway program cannot use up the memory. */
const MAX_OUTPUT = 64 * 2 ** 20;

/** The children that must not outlive this process. */
const running = new Set<ChildProcess>();

function endRunning(): void {
  for (const child of running) child.kill();
}

/**
 * Gives a child its input, and waits until it ends or is killed at the deadline. `failure` says what went wrong, and is
 * empty after a success. Rejects when the program could not be started.
 */
export function waitForChild(
  child: ChildProcess,
  {input, timeoutMs, hasOwnGroup}: {input: string; timeoutMs: number; hasOwnGroup: boolean},
): Promise<{stdout: string; failure: string}> {
  const [stdout, stderr] = [collect(child.stdout), collect(child.stderr)];
  // A program need not read its input.
  child.stdin?.on('error', () => {}).end(input);
  if (running.size === 0) process.on('exit', endRunning);
  running.add(child);
  let timer: NodeJS.Timeout;

  return new Promise<{stdout: string; failure: string}>((resolve, reject) => {
    let isLate = false;
    timer = setTimeout(() => {
      isLate = true;
      child.kill('SIGKILL');
      if (hasOwnGroup && child.pid) killGroup(child.pid);
      // A process that the program left behind can keep the pipes open.
      timer = setTimeout(() => [child.stdout, child.stderr].map((pipe) => pipe?.destroy()), 100);
    }, timeoutMs);
    child.on('error', reject).on('close', (code, signal) => {
      const failure = code === 0 ? '' : `failed: ${stderr() || `exit ${code ?? signal}`}`;
      resolve({stdout: stdout(), failure: isLate ? 'did not answer in time' : failure});
    });
  }).finally(() => {
    clearTimeout(timer);
    running.delete(child);
    if (running.size === 0) process.off('exit', endRunning);
  });
}

/** Gives a function that returns the text so far, without its last line break. */
function collect(pipe: Readable | null): () => string {
  let text = '';
  pipe?.setEncoding('utf8').on('data', (piece: string) => {
    if (text.length < MAX_OUTPUT) text += piece;
  });
  return () => text.replace(/\r?\n$/, '');
}
