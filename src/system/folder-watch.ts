import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import {codeOf} from '../core/errors.ts';
import {namesDeletedFolder} from './windows/watch.ts';

/**
 * Watches a changing set of folders. One that does not exist yet is watched through its nearest parent that does.
 * `onEvent` gets the path that changed, which is the folder itself when the system does not say more.
 */
export class FolderWatch {
  /** False when some folder could not be watched, as when the system has no watches left. */
  isComplete = true;
  readonly #watchers = new Map<string, fs.FSWatcher>();
  /** Missing folders, each with the path whose creation brings it one step nearer. */
  readonly #awaited = new Map<string, string>();
  readonly #onEvent: (changed: string) => void;
  readonly #onWatchesChanged: () => void;
  readonly #onFolder: (folder: string) => void;
  readonly #options: {persistent: boolean};

  /** `onFolder` tells that a watched or awaited folder came or went, so that all below it may have changed. */
  constructor(
    onEvent: (changed: string) => void,
    onFolder: (folder: string) => void,
    onWatchesChanged: () => void,
    options = {persistent: true},
  ) {
    this.#options = options;
    this.#onWatchesChanged = onWatchesChanged;
    this.#onEvent = onEvent;
    this.#onFolder = onFolder;
  }

  /** Call it before reading from the folder, so that no change falls between the two. */
  add(folder: string): void {
    if (this.#watchers.has(folder) || this.#awaited.has(folder)) return;
    if (process.platform === 'darwin' && isLargeTree(folder)) return;
    try {
      // Many folders are missing at a start, and asking first is far cheaper than an error for each.
      if (!fs.statSync(folder, {throwIfNoEntry: false})) return this.#await(folder);
      const watcher = fs.watch(folder, (type, name) => this.#handle(folder, type, name));
      if (!this.#options.persistent) watcher.unref();
      watcher.on('error', () => this.reset(folder));
      this.#watchers.set(folder, watcher);
      this.#onWatchesChanged();
    } catch (error) {
      if (codeOf(error) === 'ENOENT') this.#await(folder);
      else this.isComplete = false;
    }
  }

  #await(folder: string): void {
    const parent = path.dirname(folder);
    if (parent === folder) {
      this.isComplete = false;
      return;
    }
    this.add(parent);
    if (fs.existsSync(folder)) this.add(folder);
    else this.#awaited.set(folder, parent);
  }

  /** Whether the folder was missing when it was added, and no event has told of its creation since. */
  isAwaited(folder: string): boolean {
    return this.#awaited.has(folder);
  }

  /** Stops watching all but these folders. */
  keepOnly(folders: Set<string>): void {
    const kept = new Set(folders);
    for (const folder of kept) {
      const parent = this.#awaited.get(folder);
      if (parent) kept.add(parent);
    }
    this.#drop((folder) => !kept.has(folder));
  }

  /** Forgets a folder and all below it, which are watched anew when they are next added. */
  reset(top: string): void {
    this.#drop((folder) => isWithin(folder, top));
    this.#onFolder(top);
  }

  #drop(matches: (folder: string) => boolean): void {
    for (const folder of this.#awaited.keys()) if (matches(folder)) this.#awaited.delete(folder);
    for (const [folder, watcher] of this.#watchers) {
      if (!matches(folder)) continue;
      watcher.close();
      this.#watchers.delete(folder);
      this.#onWatchesChanged();
    }
  }

  #handle(folder: string, type: string, name: string | null): void {
    // A watcher reports the removal of its own folder under that folder's name, and hears nothing after it.
    if (!name || (type === 'rename' && name === path.basename(folder))) return this.reset(folder);
    if (namesDeletedFolder(name)) return this.reset(folder);
    const changed = path.join(folder, name);
    if (type === 'rename' && (this.#awaited.has(changed) || this.#watchers.has(changed))) this.reset(changed);
    this.#onEvent(changed);
  }
}

/** macOS sends a watcher the events of everything below its folder, so these folders are left to the caller's polling. */
function isLargeTree(folder: string): boolean {
  const isRoot = folder === path.dirname(folder);
  return isRoot || isWithin(os.homedir(), folder) || fs.existsSync(path.join(folder, '.git'));
}

/** Whether `file` is `folder` or lies below it. */
export function isWithin(file: string, folder: string): boolean {
  return file === folder || file.startsWith(folder + path.sep);
}
