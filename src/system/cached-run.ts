import {type Run, run, type RunResult} from './run.ts';

/** Runs programs for one look at the desk: the same question, asked for many sessions, starts one process. */
export function createCachedRun(): Run {
  const answers = new Map<string, Promise<RunResult>>();
  return (program, args, options) => {
    const key = JSON.stringify([program, args, options]);
    const answer = answers.get(key) ?? run(program, args, options);
    answers.set(key, answer);
    return answer;
  };
}

/** Wraps a question so that, for one key, it is worked out once for each result of `createCachedRun`. */
export function memoizePerProbe<Key, T>(question: (key: Key, ask: Run) => T): (key: Key, ask: Run) => T {
  const looks = new WeakMap<Run, Map<Key, T>>();
  return (key, ask) => {
    const answers = looks.get(ask) ?? new Map<Key, T>();
    const answer = answers.get(key) ?? question(key, ask);
    looks.set(ask, answers.set(key, answer));
    return answer;
  };
}

/** The number that the pattern's first group finds in a program's output; null when it failed or said none. */
export function numberIn({ok, stdout}: RunResult, pattern = /^(\d+)/): number | null {
  const digits = ok ? pattern.exec(stdout)?.[1] : undefined;
  return digits === undefined ? null : Number(digits);
}

/** The output of a program that has to succeed. Throws its reason otherwise. */
export function outputOf({ok, stdout, reason}: RunResult): string {
  if (!ok) throw new Error(reason);
  return stdout;
}

/** The arguments of `osascript` for a constant script. Values reach it as `argv`, and never as source. */
export function appleScript(body: string, ...values: string[]): string[] {
  return ['-e', `on run argv\n${body}\nend run`, '--', ...values];
}
