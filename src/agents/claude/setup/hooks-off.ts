import path from 'node:path';
import {isObject} from '../../../core/json.ts';
import type {Reader} from '../../../store/reader.ts';
import {findProjectFolders, type HooksOff, readSettingsText} from '../../shared/hooks-off.ts';
import {userSettingsFile} from '../config-dirs.ts';

const MANAGED_FOLDERS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: '/Library/Application Support/ClaudeCode',
  win32: 'C:\\Program Files\\ClaudeCode',
};

const KEYS = ['disableAllHooks', 'allowManagedHooksOnly', 'strictPluginOnlyCustomization'] as const;
const PLUGIN_KEY = 'allowManagedModsOnly';
type Key = (typeof KEYS)[number] | typeof PLUGIN_KEY;

/** Only these keys are kept, since the file may hold secrets. Claude Code ignores a file that is not JSON. */
function loadSwitches(file: string): Partial<Record<Key, boolean>> {
  let settings: unknown;
  try {
    settings = JSON.parse(readSettingsText(file) || '{}');
  } catch {
    return {};
  }
  if (!isObject(settings)) return {};
  const switches: Partial<Record<Key, boolean>> = {};
  for (const key of [...KEYS, PLUGIN_KEY] as const) {
    const value = settings[key];
    if (typeof value === 'boolean') switches[key] = value;
    else if (Array.isArray(value)) switches[key] = value.includes('hooks');
  }
  return switches;
}

/** The administrator's files, the one that wins first. */
function listManagedFiles(reader: Reader): string[] {
  const folder = MANAGED_FOLDERS[process.platform] ?? '/etc/claude-code';
  const dropIns = reader
    .list(path.join(folder, 'managed-settings.d'))
    .filter((name) => /^[^.].*\.json$/.test(name))
    .map((name) => path.join(folder, 'managed-settings.d', name));
  return [...dropIns.toSorted().toReversed(), path.join(folder, 'managed-settings.json')];
}

/** The setting that keeps Claude Code from running the user's hooks in the folder `cwd`, if there is one. */
export function findHooksOff(configDir: string, cwd: string, reader: Reader): HooksOff | undefined {
  const managed = listManagedFiles(reader);

  /** The first of the files that has the key decides. */
  function findIn(files: string[], key: Key): HooksOff | undefined {
    const valueIn = (file: string) => reader.read(file, loadSwitches)?.[key];
    const file = files.find((each) => valueIn(each) !== undefined);
    return file && valueIn(file) ? {file, setting: `"${key}"`, isManaged: managed.includes(file)} : undefined;
  }

  const project = [
    path.join(findProjectFolders(cwd, reader).mainRoot, '.claude', 'settings.local.json'),
    path.join(cwd, '.claude', 'settings.local.json'),
    path.join(cwd, '.claude', 'settings.json'),
  ];
  return (
    KEYS.map((key) => findIn(managed, key)).find(Boolean) ??
    // Unlike other settings, a project cannot override the user's `true`.
    findIn([...managed, userSettingsFile(configDir)], 'disableAllHooks') ??
    findIn([...managed, ...project], 'disableAllHooks')
  );
}

/** The administrator's setting that keeps Claude Code from running the code of the user's plugins, if there is one. */
export function findPluginsOff(reader: Reader): HooksOff | undefined {
  const file = listManagedFiles(reader).find((each) => reader.read(each, loadSwitches)?.[PLUGIN_KEY]);
  return file ? {file, setting: `"${PLUGIN_KEY}"`, isManaged: true} : undefined;
}
