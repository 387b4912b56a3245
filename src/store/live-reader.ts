import fs from 'node:fs';
import path from 'node:path';
import {bestEffort} from '../core/errors.ts';
import {listFolder} from '../system/files.ts';
import {FolderWatch, isWithin} from '../system/folder-watch.ts';
import {type Liveness, livenessOf, type ProcessRef, statusOfProcess} from '../system/process/index.ts';
import {isSameList} from './memo.ts';
import {type Load, type Reader, ReadFailure, tryRead} from './reader.ts';
import {onSweep, SWEEP_MS} from './sweep.ts';
import {unsavedListeners} from './unsaved.ts';

/** macOS loses events for a moment whenever a folder watch is added or closed. Files are compared this long after that. */
const WATCH_RESTART_MS = 200;
const LISTING = Symbol('listing');
const NO_NAMES: string[] = [];

interface Loaded {
  value: unknown;
  isCurrent: boolean;
  failure: ReadFailure | undefined;
  load: (previous: unknown) => unknown;
}

interface Entry {
  /** By the function that loaded it. A changed file keeps its old values, for `previous`. */
  values: Map<unknown, Loaded>;
  /** The folder whose events concern it. */
  folder: string;
  stamp: string;
  /** Only on macOS, where a folder's watcher hears of an append only once the writer closes the file. */
  appendWatcher?: fs.FSWatcher;
  lastPass: number;
}

interface WatchedProcess {
  ref: ProcessRef;
  /** `livenessOf` until a pass asks about suspension, which off Linux costs a `ps`. */
  check: typeof statusOfProcess;
  status: Liveness | 'suspended';
  lastPass: number;
}

/**
 * Runs `pass` now, and again whenever a file, folder or process that its last run read has changed.
 * Changes that come together share one run.
 */
export function watchWith(pass: (reader: Reader) => void): {run(): void; stop(): void} {
  const reader = new LiveReader(pass);
  reader.run();
  return reader;
}

class LiveReader implements Reader {
  hasFailedRead = false;
  readonly isLive = true;
  readonly #isMac = process.platform === 'darwin';
  readonly #pass: (reader: Reader) => void;
  readonly #entries = new Map<string, Entry>();
  readonly #processes = new Map<string, WatchedProcess>();
  readonly #polled = new Map<string, {check: (file: string) => boolean; result: boolean}>();
  readonly #folders = new FolderWatch(
    (changed) => this.#changed(changed),
    (folder) => this.#folderChanged(folder),
    () => this.#watchesChanged(),
  );
  readonly #stopSweeping = onSweep((checksFiles) => this.#sweep(checksFiles));
  readonly #onUnsaved = (file: string) => this.#changed(file);
  #passes = 0;
  #wakeAtMs = Infinity;
  #timer: NodeJS.Timeout | undefined;
  #restartTimer: NodeJS.Timeout | undefined;
  #queued: NodeJS.Immediate | undefined;
  #stopped = false;

  constructor(pass: (reader: Reader) => void) {
    this.#pass = pass;
    unsavedListeners.add(this.#onUnsaved);
  }

  read<T>(file: string, load: Load<T>): T | undefined {
    return this.#readCached(file, load, (previous) => load(file, previous as T)) as T;
  }

  list(folder: string): string[] {
    const names = this.#readCached(folder, LISTING, (previous) => listAgain(folder, previous as string[]));
    return (names as string[] | undefined) ?? NO_NAMES;
  }

  liveness(ref: ProcessRef): Liveness {
    const {status} = this.#watchProcess(ref, livenessOf);
    return status === 'suspended' ? 'alive' : status;
  }

  isSuspended(ref: ProcessRef): boolean {
    return this.#watchProcess(ref, statusOfProcess).status === 'suspended';
  }

  poll(file: string, check: (file: string) => boolean): boolean {
    const result = check(file);
    this.#polled.set(file, {check, result});
    return result;
  }

  wakeAt(atMs: number): void {
    this.#wakeAtMs = Math.min(this.#wakeAtMs, atMs);
  }

  run(): void {
    this.#queued = undefined;
    this.#wakeAtMs = Infinity;
    this.#passes++;
    this.#polled.clear();
    this.hasFailedRead = false;
    clearTimeout(this.#timer);
    this.#pass(this);
    if (this.#stopped) return this.stop();

    if (this.#isMac) {
      for (const entry of this.#entries.values())
        if (entry.lastPass < this.#passes) closeAppendWatcher(entry);
    }
    for (const known of [this.#entries, this.#processes]) {
      for (const [key, {lastPass}] of known) if (lastPass < this.#passes) known.delete(key);
    }
    this.#folders.keepOnly(new Set([...this.#entries.values()].map(({folder}) => folder)));
    // Later times are left to the sweep, which goes by the clock: timers stand still while the machine sleeps.
    this.#armWake();
  }

  stop(): void {
    this.#stopped = true;
    unsavedListeners.delete(this.#onUnsaved);
    this.#stopSweeping();
    clearTimeout(this.#timer);
    clearTimeout(this.#restartTimer);
    clearImmediate(this.#queued);
    for (const entry of this.#entries.values()) closeAppendWatcher(entry);
    this.#folders.keepOnly(new Set());
  }

  #watchProcess(ref: ProcessRef, check: WatchedProcess['check']): WatchedProcess {
    const key = `${ref.domain} ${ref.pid} ${ref.start}`;
    const known = this.#processes.get(key);
    const isCovered = known && (known.check === check || known.check === statusOfProcess);
    const watched = isCovered ? known : {ref, check, status: check(ref), lastPass: 0};
    watched.lastPass = this.#passes;
    this.#processes.set(key, watched);
    return watched;
  }

  #readCached(file: string, key: unknown, load: (previous: unknown) => unknown): unknown {
    let entry = this.#entries.get(file);
    if (!entry) {
      const folder = key === LISTING ? file : path.dirname(file);
      entry = {values: new Map(), folder, stamp: '', lastPass: 0};
      this.#entries.set(file, entry);
    }
    entry.lastPass = this.#passes;
    let loaded = entry.values.get(key);
    if (!loaded?.isCurrent) {
      if (this.#isMac) this.#watchOnMac(file, entry);
      else this.#folders.add(entry.folder);
      entry.stamp = readStamp(file);
      loaded = loadFile(file, load, loaded?.value);
      entry.values.set(key, loaded);
    }
    if (loaded.failure?.kind === 'transient') this.hasFailedRead = true;
    return loaded.value;
  }

  #watchOnMac(file: string, entry: Entry): void {
    // A search for `.git` passes through every folder above a project, and each can be a large tree.
    if (path.basename(file) !== '.git') this.#folders.add(entry.folder);
    if (!file.endsWith('.jsonl')) return;
    entry.appendWatcher ??= bestEffort(() =>
      fs.watch(file, () => this.#invalidate(entry)).on('error', () => closeAppendWatcher(entry)),
    );
  }

  #watchesChanged(): void {
    if (!this.#isMac || this.#stopped) return;
    clearTimeout(this.#restartTimer);
    this.#restartTimer = setTimeout(() => this.#pollOnMac(), WATCH_RESTART_MS);
  }

  /** This keeps the folders' watchers, which follow a path on macOS. Replacing one would lose more events. */
  #pollOnMac(): void {
    for (const [file, entry] of this.#entries) {
      if (readStamp(file) === entry.stamp) continue;
      // The file may have been replaced, and its own watcher would stay with the old one.
      closeAppendWatcher(entry);
      if (this.#folders.isAwaited(entry.folder)) this.#folders.reset(entry.folder);
      this.#invalidate(entry);
    }
  }

  /** A file that never changes, such as a request, brings no event that would make us read it again. */
  #retryFailedReads(): void {
    for (const [file, {values}] of this.#entries) {
      for (const [key, {failure, load, value, isCurrent}] of values) {
        if (!failure || failure.kind === 'bug' || !isCurrent) continue;
        const loaded = loadFile(file, load, value);
        values.set(key, loaded);
        if (loaded.failure?.kind !== failure.kind) this.#queue();
      }
    }
  }

  #changed(file: string): void {
    if (file.endsWith('.draft')) return;
    this.#invalidate(this.#entries.get(file));
    this.#invalidate(this.#entries.get(path.dirname(file)));
  }

  #folderChanged(folder: string): void {
    for (const [file, entry] of this.#entries) if (isWithin(file, folder)) this.#invalidate(entry);
  }

  #invalidate(entry: Entry | undefined): void {
    if (!entry) return;
    for (const known of entry.values.values()) known.isCurrent = false;
    this.#queue();
  }

  #queue(): void {
    if (!this.#stopped) this.#queued ??= setImmediate(() => this.run());
  }

  #armWake(): void {
    const delayMs = this.#wakeAtMs - Date.now();
    clearTimeout(this.#timer);
    if (delayMs <= SWEEP_MS) this.#timer = setTimeout(() => this.#wake(), Math.max(0, delayMs) + 1);
  }

  #wake(): void {
    // A pass that waited for a file must not conclude that it never came, when only its event was lost.
    if (this.#isMac) this.#pollOnMac();
    this.#queue();
  }

  #sweep(checksFiles: boolean): void {
    this.#armWake();
    this.#retryFailedReads();
    for (const [file, {check, result}] of this.#polled) if (check(file) !== result) this.#queue();
    for (const known of this.#processes.values()) {
      if (known.status === 'dead' || known.status === 'foreign') continue;
      const status = known.check(known.ref);
      if (status !== known.status) this.#queue();
      known.status = status;
    }
    if (this.#isMac) return this.#pollOnMac();
    if (!checksFiles && this.#folders.isComplete) return;
    for (const [file, entry] of this.#entries) {
      // The watcher that missed this may be on a folder that was since replaced.
      if (readStamp(file) !== entry.stamp) this.#folders.reset(entry.folder);
    }
  }
}

/** A temporary failure keeps the previous value, so that a request or a session does not seem to have gone. */
function loadFile(file: string, load: Loaded['load'], previous: unknown): Loaded {
  const result = tryRead(file, () => load(previous));
  if (!(result instanceof ReadFailure)) return {value: result, isCurrent: true, failure: undefined, load};
  return {value: result.kind === 'transient' ? previous : undefined, isCurrent: true, failure: result, load};
}

/** A change to any file makes its folder's listing stale. Most leave the names as they were, and so the same list. */
function listAgain(folder: string, previous: string[] | undefined): string[] {
  // Asking first is far cheaper than the error for a missing folder.
  const names = fs.statSync(folder, {throwIfNoEntry: false}) ? listFolder(folder) : NO_NAMES;
  return previous && isSameList(names, previous) ? previous : names;
}

function closeAppendWatcher(entry: Entry): void {
  entry.appendWatcher?.close();
  entry.appendWatcher = undefined;
}

function readStamp(file: string): string {
  const stats = bestEffort(() => fs.statSync(file, {throwIfNoEntry: false}));
  return stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs}` : '';
}
