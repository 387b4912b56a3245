import fs from 'node:fs';
import {messageOf} from '../core/errors.ts';
import {LIMITS} from '../core/limits.ts';
import {damagedSettings, interpretSettings, type LoadedSettings} from '../core/settings/interpret.ts';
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

/** Every hook reads the settings, and building their schema costs more than its own work, so the result is kept. */
function interpretOnce(file: string, text: string): LoadedSettings {
  const cacheFile = statePath('cache', 'settings');
  // The seal covers the result too, so a damaged cache counts as a stale one.
  const sealOf = (json: string) => digest([build.builtAtMs, file, text, json].join('\n'));
  try {
    const [seal, json = ''] = fs.readFileSync(cacheFile, 'utf8').split('\n');
    if (seal === sealOf(json)) return JSON.parse(json) as LoadedSettings;
  } catch {
    // There is none yet.
  }
  const loaded = interpretSettings(file, text);
  try {
    const json = JSON.stringify(loaded);
    if (fs.existsSync(statePath())) replaceFile(cacheFile, `${sealOf(json)}\n${json}`);
  } catch {
    // A full or read-only disk costs only speed.
  }
  return loaded;
}
