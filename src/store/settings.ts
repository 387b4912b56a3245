import {type Settings, settingsSchema} from '../core/settings/schema.ts';
import {readText} from '../system/files.ts';
import {configPath} from './paths.ts';
import {directReader, type Reader} from './reader.ts';

export interface LoadedSettings {
  settings: Settings;
  /** Each gives file, key and remedy. A bad value falls back to its default, so alerts go on. */
  problems: string[];
}

function load(file: string): LoadedSettings {
  return {settings: settingsSchema.parse(JSON.parse(readText(file) ?? '{}')), problems: []};
}

/** The user's settings over the defaults. It never throws. */
export function readSettings(reader: Reader = directReader): LoadedSettings {
  return reader.read(configPath('config.json'), load) ?? {settings: settingsSchema.parse({}), problems: []};
}
