import {messageOf} from '../core/errors.ts';
import {LIMITS} from '../core/limits.ts';
import {damagedSettings, interpretSettings, type LoadedSettings} from '../core/settings/interpret.ts';
import {settingsSchema} from '../core/settings/schema.ts';
import {readUserFile} from '../system/user-file.ts';
import {configPath} from './paths.ts';
import {directReader, type Reader} from './reader.ts';

/** The file of the user's settings. */
export function settingsFile(): string {
  return configPath('config.json');
}

function load(file: string, previous: LoadedSettings | undefined): LoadedSettings | undefined {
  try {
    const text = readUserFile(file, LIMITS.settingsBytes);
    if (text === undefined) return undefined;
    // An editor that saves in place empties the file first, which must not lift strict privacy for a moment.
    return text === '' && previous ? previous : interpretSettings(file, text);
  } catch (error) {
    return damagedSettings(messageOf(error));
  }
}

let defaults: LoadedSettings | undefined;

/** The user's settings over the defaults. It never throws. */
export function readSettings(reader: Reader = directReader): LoadedSettings {
  return (
    reader.read(settingsFile(), load) ?? (defaults ??= {settings: settingsSchema.parse({}), problems: []})
  );
}
