import {killGroup} from './process/common.ts';

export interface RunOptions {
  input?: string;
  /** Added to this process's environment. */
  env?: Record<string, string | undefined>;
  timeoutMs?: number;
  /** At the deadline, also ends what the program has started, as a shell's pipeline. Not on Windows. */
  endsChildren?: boolean;
}

export interface RunResult {
  ok: boolean;
  stdout: string;
  /** When not ok: why, in one line. */
  reason: string;
  /** The program is not installed. */
  missing: boolean;
}

export type Run = typeof run;

/** Runs a program without a shell and under a deadline. It never throws and never hangs. */
export async function run(program: string, args: string[], options: RunOptions = {}): Promise<RunResult> {
  // Loaded on first use: most starts never run a program.
  const {execa} = await import('execa');
  // Node ignores this signal, so that a write past `ulimit -f` throws. execa's cleanup would make it end the process.
  if (process.listenerCount('SIGXFSZ') === 0) process.on('SIGXFSZ', () => {});
  const {input = '', env, timeoutMs = 3000} = options;
  const hasOwnGroup = options.endsChildren === true && process.platform !== 'win32';
  const child = execa(program, args, {
    input,
    env,
    timeout: timeoutMs,
    killSignal: 'SIGKILL',
    detached: hasOwnGroup,
    reject: false,
    windowsHide: true,
  });
  // A process that the program left behind can keep the pipes open, and execa would wait for it.
  const giveUp = setTimeout(
    () => [child.stdout, child.stderr].map((pipe) => pipe.destroy()),
    timeoutMs + 100,
  );
  const result = await child;
  clearTimeout(giveUp);
  if (hasOwnGroup && result.timedOut && child.pid) killGroup(child.pid);
  const missing = result.code === 'ENOENT';
  const failure = result.timedOut
    ? 'did not answer in time'
    : `failed: ${result.stderr || `exit ${result.exitCode}`}`;
  const reason = `${program} ${missing ? 'is not installed' : failure}`.split('\n', 1)[0] ?? '';
  return {ok: !result.failed, stdout: result.stdout ?? '', reason: result.failed ? reason : '', missing};
}
