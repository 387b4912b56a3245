import {type Run, run, type RunResult} from './run.ts';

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
