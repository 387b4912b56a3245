import fs from 'node:fs';
import path from 'node:path';
import {messageOf, bestEffort} from '../core/errors.ts';
import {salvageJson} from '../core/json-text.ts';
import {isObject} from '../core/json.ts';
import {SIZE_LIMITS} from '../core/size-limits.ts';
import {damagedSettings, interpretSettings, type LoadedSettings} from './model/interpret.ts';
import type {Settings} from '../core/settings.ts';
import {settingsSchema} from './model/schema.ts';
import {digest} from '../core/text.ts';
import {SECOND_MS} from '../core/time.ts';
import {build} from '../store/bundles.ts';
import {replaceFile} from '../system/files.ts';
import {pauseSync} from '../system/timing.ts';
import {resolveRealPath, readUserFile} from '../system/user-file.ts';
import {configPath, statePath} from '../store/paths.ts';
import {directReader, isTransientError, type Reader} from '../store/reader.ts';

export function settingsFile(): string {
  return configPath('config.json');
}

/**
 * While an editor saves, the file is missing or empty for a moment. That must not lift strict privacy or switch
 * approvals on, so the defaults apply only after this long.
 */
const SAVE_GRACE_MS = 2 * SECOND_MS;
const SAVE_POLL_MS = 10;

interface SettingsRead {
  loaded: LoadedSettings;
  /** The settings from before the file went missing, and until when they still apply. */
  former?: {loaded: LoadedSettings; untilMs: number};
}

/** The user's settings over the defaults. It never throws. */
export function readSettings(reader: Reader = directReader): LoadedSettings {
  const read = reader.read(settingsFile(), load);
  if (!read) return damagedSettings(`${settingsFile()}: it could not be read. See \`bellboard log\`.`);
  if (!read.former || Date.now() >= read.former.untilMs) return read.loaded;
  reader.wakeAt(read.former.untilMs);
  return read.former.loaded;
}

function load(file: string, previous: SettingsRead | undefined): SettingsRead {
  try {
    const text = previous ? readUserFile(file, SIZE_LIMITS.settingsBytes) : readAfterSave(file);
    // An editor that could not finish its write, as on a full disk, leaves the file empty for longer than the grace.
    if (text === '' && previous) return previous;
    const loaded = interpretOnce(file, text ?? '');
    if (text !== undefined || !previous) return {loaded};
    const former = previous.former ?? {loaded: previous.loaded, untilMs: Date.now() + SAVE_GRACE_MS};
    return {loaded, former};
  } catch (error) {
    if (isTransientError(error)) throw error;
    return {loaded: damagedSettings(messageOf(error))};
  }
}

/** A process that has just started has no former settings to keep, so it waits for a save that may be under way. */
function readAfterSave(file: string): string | undefined {
  for (let waitedMs = 0; ; waitedMs += SAVE_POLL_MS) {
    const text = readUserFile(file, SIZE_LIMITS.settingsBytes);
    if (text || waitedMs >= SAVE_GRACE_MS) return text;
    // Most people have no settings folder, and their hooks must not pay for following links.
    if (!fs.existsSync(path.dirname(file))) return text;
    // Renaming a file away changes its folder's time. Emptying it changes its own.
    const changed = text === undefined ? path.dirname(resolveRealPath(file)) : file;
    const changedAtMs = fs.statSync(changed, {throwIfNoEntry: false})?.mtimeMs ?? 0;
    if (Math.abs(Date.now() - changedAtMs) >= SAVE_GRACE_MS) return text;
    pauseSync(SAVE_POLL_MS);
  }
}

/**
 * Every hook reads the settings, and building their schema costs more than its own work. So the cache holds the defaults,
 * and a checksum that proves that this text was found valid. It holds none of the text, which has secrets.
 */
function interpretOnce(file: string, text: string): LoadedSettings {
  const cacheFile = statePath('cache', 'settings');
  // The checksum covers the defaults too, so a damaged cache counts as a stale one.
  const computeChecksum = (defaults: string) => digest([build.builtAtMs, text, defaults].join('\n'));
  const applyTo = (defaults: string) => ({
    settings: overlay(JSON.parse(defaults), salvageJson(text)) as Settings,
    problems: [],
  });
  try {
    const [checksum, defaults = ''] = fs.readFileSync(cacheFile, 'utf8').split('\n');
    if (checksum === computeChecksum(defaults)) return applyTo(defaults);
  } catch {
    // There is no cache yet.
  }
  const loaded = interpretSettings(file, text);
  // A full or read-only disk costs only speed.
  bestEffort(() => {
    const defaults = JSON.stringify(settingsSchema.parse({}));
    const {isDeepStrictEqual} = process.getBuiltinModule('node:util');
    if (fs.existsSync(statePath()) && isDeepStrictEqual(applyTo(defaults), loaded))
      replaceFile(cacheFile, `${computeChecksum(defaults)}\n${defaults}`);
  });
  return loaded;
}

function overlay(base: unknown, changes: unknown): unknown {
  if (!isObject(base) || !isObject(changes)) return changes;
  const changed = Object.entries(changes).map(([key, value]) => [key, overlay(base[key], value)]);
  return {...base, ...Object.fromEntries(changed)};
}
