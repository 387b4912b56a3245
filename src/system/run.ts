import {codeOf} from '../core/errors.ts';
import {waitForChild} from './child.ts';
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
  const {input = '', env, timeoutMs = 3000} = options;
  const detached = options.endsChildren === true && process.platform !== 'win32';
  try {
    // execa would add 14 MB to the sidecar, and cost more CPU than most of the programs do.
    const spawn = /\.(?:cmd|bat)$/i.test(file)
      ? (await import('./windows/script.ts')).spawnScript
      : process.getBuiltinModule('node:child_process').spawn;
    const child = spawn(file, args, {env: {...process.env, ...env}, detached, windowsHide: true});
    const {stdout, failure} = await waitForChild(child, {input, timeoutMs, hasOwnGroup: detached});
    return {ok: !failure, stdout, reason: failure ? firstLine(`${program} ${failure}`) : '', missing: false};
  } catch (error) {
    const missing = codeOf(error) === 'ENOENT';
    const failure = missing ? 'is not installed' : `failed: ${String(codeOf(error))}`;
    return {ok: false, stdout: '', reason: `${program} ${failure}`, missing};
  }
}

const firstLine = (text: string) => text.split('\n', 1)[0] ?? '';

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
