import type {Reader, ReadContext} from './reader.ts';

interface Remembered<T> {
  value: T;
  inputs: unknown[];
  /** Each repeats one read, which keeps it watched, and says whether the result is still the same. */
  checks: ((context: ReadContext) => boolean)[];
}

interface Results<T> {
  pass: ReadContext;
  current: Map<string, Remembered<T>>;
  previous: Map<string, Remembered<T>>;
}

/**
 * Gives a function that calls `compute`, or returns the last pass's result for `key` if the settings, the `inputs` and
 * all that it read are unchanged. So a change to one session does not work out every other session again. `compute`
 * must read only through the context that it gets, and call `wakeAt` for whatever depends on the time. Callers must
 * not change the result.
 */
export function createMemo<T>() {
  const byReader = new WeakMap<Reader, Results<T>>();

  function resultsOf(pass: ReadContext): Results<T> {
    const known = byReader.get(pass.reader);
    if (known?.pass === pass) return known;
    const hasClockGoneBack = !!known && pass.nowMs < known.pass.nowMs;
    const isUsable = known?.pass.settings === pass.settings && !hasClockGoneBack;
    const results = {pass, current: new Map(), previous: isUsable ? known.current : new Map()};
    byReader.set(pass.reader, results);
    return results;
  }

  return (context: ReadContext, key: string, inputs: unknown[], compute: (context: ReadContext) => T): T => {
    if (!context.reader.isLive) return compute(context);
    const {current, previous} = resultsOf(context);
    let result = current.get(key) ?? previous.get(key);
    if (!result || !isSameList(result.inputs, inputs) || !result.checks.every((check) => check(context))) {
      const checks: Remembered<T>['checks'] = [];
      result = {value: compute({...context, reader: recordReads(context.reader, checks)}), inputs, checks};
    }
    current.set(key, result);
    return result.value;
  };
}

/**
 * Gives a function that works like `{...base, ...changes}`, but returns the same object as last time while `base` and the
 * values of `changes` are the same. Copying every row at every step would cost more than all else in a pass.
 */
export function createCopier() {
  const copies = new WeakMap<object, {changes: Record<string, unknown>; copy: object}>();
  return <Base extends object, Changes extends Record<string, unknown>>(
    base: Base,
    changes: Changes,
  ): Base & Changes => {
    let known = copies.get(base);
    if (!known || !hasSameValues(known.changes, changes)) {
      known = {changes, copy: {...base, ...changes}};
      copies.set(base, known);
    }
    return known.copy as Base & Changes;
  };
}

function hasSameValues(a: Record<string, unknown>, b: Record<string, unknown>): boolean {
  const keys = Object.keys(a);
  return keys.length === Object.keys(b).length && keys.every((key) => key in b && a[key] === b[key]);
}

/** Whether both lists hold the same values or objects, in the same order. */
export function isSameList(a: unknown[], b: unknown[]): boolean {
  return a.length === b.length && a.every((value, index) => value === b[index]);
}

function recordReads(reader: Reader, checks: Remembered<unknown>['checks']): Reader {
  function record<Value>(read: (from: Reader) => Value): Value {
    const value = read(reader);
    checks.push((context) => read(context.reader) === value);
    return value;
  }

  return {
    read: (file, load) => record((from) => from.read(file, load)),
    list: (folder) => record((from) => from.list(folder)),
    liveness: (ref) => record((from) => from.liveness(ref)),
    isSuspended: (ref) => record((from) => from.isSuspended(ref)),
    poll: (file, check) => record((from) => from.poll(file, check)),
    wakeAt(atMs) {
      reader.wakeAt(atMs);
      checks.push((context) => {
        if (context.nowMs < atMs) context.reader.wakeAt(atMs);
        return context.nowMs < atMs;
      });
    },
    get hasFailedRead() {
      return reader.hasFailedRead;
    },
  };
}
