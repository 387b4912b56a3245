import {killGroup} from './process/common.ts';
import {findProgram} from './windows/programs.ts';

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
  const file = process.platform === 'win32' ? findProgram(program) : program;
  if (file === undefined)
    return {ok: false, stdout: '', reason: `${program} is not installed`, missing: true};
  // Loaded on first use: most starts never run a program.
  const {execa} = await import('execa');
  // Node ignores this signal, so that a write past `ulimit -f` throws. execa's cleanup would make it end the process.
  if (process.listenerCount('SIGXFSZ') === 0) process.on('SIGXFSZ', () => {});
  const {input = '', env, timeoutMs = 3000} = options;
  const hasOwnGroup = options.endsChildren === true && process.platform !== 'win32';
  const child = execa(file, args, {
    input,
    env,
    timeout: timeoutMs,
    killSignal: 'SIGKILL',
    detached: hasOwnGroup,
    reject: false,
    windowsHide: true,
  });
  // A process that the program left behind can keep the pipes open, and execa would wait for it.
  const closePipes = () => [child.stdout, child.stderr].map((pipe) => pipe.destroy());
  const giveUp = setTimeout(closePipes, timeoutMs + 100);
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

/** A `run` for one probe of the desktop. It starts each distinct command once, however many sessions need its output. */
export function createCachedRun(): Run {
  const results = new Map<string, Promise<RunResult>>();
  return (program, args, options) => {
    const key = JSON.stringify([program, args, options]);
    const result = results.get(key) ?? run(program, args, options);
    results.set(key, result);
    return result;
  };
}

/** Caches the result of `compute` by key, for as long as the caller passes the same `cachedRun`. */
export function memoizePerProbe<Key, T>(
  compute: (key: Key, cachedRun: Run) => T,
): (key: Key, cachedRun: Run) => T {
  const resultsByRun = new WeakMap<Run, Map<Key, T>>();
  return (key, cachedRun) => {
    const results = resultsByRun.get(cachedRun) ?? new Map<Key, T>();
    const result = results.get(key) ?? compute(key, cachedRun);
    resultsByRun.set(cachedRun, results.set(key, result));
    return result;
  };
}

/** The number that the pattern's first group finds in a program's output; null when the program failed or printed none. */
export function parseNumber({ok, stdout}: RunResult, pattern = /^(\d+)/): number | null {
  const digits = ok ? pattern.exec(stdout)?.[1] : undefined;
  return digits === undefined ? null : Number(digits);
}

/** The output of a program that has to succeed. Throws its reason otherwise. */
export function requireOutput({ok, stdout, reason}: RunResult): string {
  if (!ok) throw new Error(reason);
  return stdout;
}

/** Like `run`, for a program that has to succeed. Gives its output, or throws the reason why it failed. */
export async function runOrThrow(...call: Parameters<Run>): Promise<string> {
  return requireOutput(await run(...call));
}
