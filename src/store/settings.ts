import fs from 'node:fs';
import {messageOf} from '../core/errors.ts';
import {salvageJson} from '../core/json-text.ts';
import {isObject} from '../core/json.ts';
import {LIMITS} from '../core/limits.ts';
import {damagedSettings, interpretSettings, type LoadedSettings} from '../core/settings/interpret.ts';
import {type Settings, settingsSchema} from '../core/settings/schema.ts';
import {digest} from '../core/text.ts';
import {build} from '../system/build.ts';
import {replaceFile} from '../system/files.ts';
import {readUserFile} from '../system/user-file.ts';
import {configPath, statePath} from './paths.ts';
import {directReader, type Reader} from './reader.ts';

/** The file of the user's settings. */
export function settingsFile(): string {
  return configPath('config.json');
}

/** The user's settings over the defaults. It never throws. */
export function readSettings(reader: Reader = directReader): LoadedSettings {
  return reader.read(settingsFile(), load) ?? interpretOnce(settingsFile(), '');
}

function load(file: string, previous: LoadedSettings | undefined): LoadedSettings {
  try {
    const text = readUserFile(file, LIMITS.settingsBytes);
    // An editor that saves in place empties the file first, which must not lift strict privacy for a moment.
    return text === '' && previous ? previous : interpretOnce(file, text ?? '');
  } catch (error) {
    return damagedSettings(messageOf(error));
  }
}

/**
 * Every hook reads the settings, and building their schema costs more than its own work. So the cache vouches that this
 * text is faultless, and holds the defaults to lay it over. It holds nothing of the text, which has secrets.
 */
function interpretOnce(file: string, text: string): LoadedSettings {
  const cacheFile = statePath('cache', 'settings');
  // The seal covers the defaults too, so a damaged cache counts as a stale one.
  const sealOf = (defaults: string) => digest([build.builtAtMs, text, defaults].join('\n'));
  const laidOver = (defaults: string) => ({
    settings: overlay(JSON.parse(defaults), salvageJson(text)) as Settings,
    problems: [],
  });
  try {
    const [seal, defaults = ''] = fs.readFileSync(cacheFile, 'utf8').split('\n');
    if (seal === sealOf(defaults)) return laidOver(defaults);
  } catch {
    // There is none yet.
  }
  const loaded = interpretSettings(file, text);
  try {
    const defaults = JSON.stringify(settingsSchema.parse({}));
    const {isDeepStrictEqual} = process.getBuiltinModule('node:util');
    if (fs.existsSync(statePath()) && isDeepStrictEqual(laidOver(defaults), loaded))
      replaceFile(cacheFile, `${sealOf(defaults)}\n${defaults}`);
  } catch {
    // A full or read-only disk costs only speed.
  }
  return loaded;
}

function overlay(base: unknown, changes: unknown): unknown {
  if (!isObject(base) || !isObject(changes)) return changes;
  const changed = Object.entries(changes).map(([key, value]) => [key, overlay(base[key], value)]);
  return {...base, ...Object.fromEntries(changed)};
}
