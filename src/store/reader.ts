import fs from 'node:fs';
import {codeOf, isSystemError} from '../core/errors.ts';
import {listFolder, unlessMissing} from '../system/files.ts';
import {isSuspended, type Liveness, livenessOf, type ProcessRef} from '../system/process/index.ts';
import {logOnce} from './log.ts';
import type {Settings} from '../core/settings.ts';

/** Turns a file into a value. `previous` is the last result for that file, for growing or half-written files. */
export type Load<T> = (file: string, previous: T | undefined) => T | undefined;

/**
 * How the board's sources read files and processes. A live reader remembers each result until that file, folder or
 * process changes, and then has the sources run again. So a source is a plain function, and watches nothing itself.
 */
export interface Reader {
  /**
   * `load` must be one and the same function on every pass. Gives undefined for a missing file. Other errors
   * are logged, and a live reader tries again.
   */
  read<T>(file: string, load: Load<T>): T | undefined;
  list(folder: string): string[];
  liveness(ref: ProcessRef): Liveness;
  isSuspended(ref: ProcessRef): boolean;
  /** Gives `check(file)`, for a fact that changes without a file event. A live reader checks it as often as a process. */
  poll(file: string, check: (file: string) => boolean): boolean;
  /** Asks for another pass at that time, for what changes by the clock alone. */
  wakeAt(atMs: number): void;
  /** A read in this pass failed for a temporary reason. What looks missing may exist, so nothing may be deleted. */
  hasFailedRead?: boolean;
  /** It runs many passes, and gives the same object for a file until that file changes. */
  isLive?: true;
}

/** What the code that reads the board gets for one pass. */
export interface ReadContext {
  reader: Reader;
  nowMs: number;
  settings: Settings;
  /** Only states are wanted, so skip the reads that add nothing but titles, details and context. */
  statesOnly: boolean;
}

/** The result of a failed read. A `lasting` one, such as EACCES, ends when someone fixes its cause. */
export class ReadFailure {
  readonly kind: 'transient' | 'lasting' | 'bug';

  constructor(error: unknown) {
    if (isTransientError(error)) this.kind = 'transient';
    else this.kind = isSystemError(error) ? 'lasting' : 'bug';
  }
}

/** Whether the same read may succeed in a moment, as after EMFILE or EIO. A `Load` must let such an error through. */
export function isTransientError(error: unknown): boolean {
  return /^E(MFILE|NFILE|NOMEM|AGAIN|INTR|BUSY|IO|STALE|TIMEDOUT)$/.test(String(codeOf(error)));
}

/** Runs `read`. Gives undefined when `file` is missing. Any other error is logged, and gives a `ReadFailure`. */
export function tryRead<T>(file: string, read: () => T): T | undefined | ReadFailure {
  try {
    return unlessMissing(read);
  } catch (error) {
    // A file in /proc fails with ESRCH when its process has just ended.
    if (codeOf(error) === 'ESRCH') return undefined;
    logOnce('fault', `${file} could not be read: ${describeError(error)}`);
    return new ReadFailure(error);
  }
}

/** A parser's error message may quote the conversation, so the log gets the place in the code instead. */
function describeError(error: unknown): string {
  if (!(error instanceof Error)) return 'unknown error';
  if (isSystemError(error) || error.name === 'UserError') return error.message;
  const frames = error.stack?.split(error.message).at(-1) ?? '';
  return `${error.name} ${/^ +(at .*:\d+\)?)$/m.exec(frames)?.[1] ?? ''}`.trim();
}

/** Loads the time at which a file was last changed, in whole milliseconds so that it is never ahead of `Date.now()`. */
export const loadModifiedAt = (file: string): number => Math.floor(fs.statSync(file).mtimeMs);

// Asking first is far cheaper than the error for a missing folder.
const loadNames = (folder: string) => (fs.existsSync(folder) ? listFolder(folder) : []);

function createReader(read: <T>(file: string, load: Load<T>) => T | undefined | ReadFailure): Reader {
  const reader: Reader = {
    read(file, load) {
      const result = read(file, load);
      if (!(result instanceof ReadFailure)) return result;
      if (result.kind === 'transient') reader.hasFailedRead = true;
      return undefined;
    },
    list: (folder) => reader.read(folder, loadNames) ?? [],
    liveness: livenessOf,
    isSuspended,
    poll: (file, check) => check(file),
    wakeAt() {},
  };
  return reader;
}

/** A reader that remembers nothing. Its `hasFailedRead` is never reset, so do not use that. */
export const directReader = createReader((file, load) => tryRead(file, () => load(file, undefined)));

/** A reader for a single pass, which loads each file and checks each process once. */
export function createSinglePassReader(): Reader {
  const results = new Map<unknown, Map<string, unknown>>();
  const livenesses = new WeakMap<ProcessRef, Liveness>();
  const reader = createReader(<T>(file: string, load: Load<T>) => {
    const byFile = results.get(load) ?? new Map<string, unknown>();
    results.set(load, byFile);
    const loadOnce = () => load(file, undefined);
    if (!byFile.has(file)) byFile.set(file, tryRead(file, loadOnce));
    return byFile.get(file) as T | undefined | ReadFailure;
  });
  reader.liveness = (ref) => {
    const liveness = livenesses.get(ref) ?? livenessOf(ref);
    livenesses.set(ref, liveness);
    return liveness;
  };
  return reader;
}
