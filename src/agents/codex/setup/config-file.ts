import path from 'node:path';
import {parse} from 'smol-toml';
import {isObject} from '../../../core/json.ts';
import type {Reader} from '../../../store/reader.ts';
import {readSettingsText, findProjectFolders, type HooksOff} from '../../shared/hooks-off.ts';

/** What one of Codex's TOML files says about hooks. Nothing else is kept, since the file may hold secrets. */
export interface CodexConfig {
  /** `features.hooks`, or its older name. */
  hooksFeature: {key: string; isOn: boolean} | undefined;
  allowsManagedHooksOnly: boolean;
  /** The `trust_level` of each project folder. */
  projectTrust: Map<string, unknown>;
  /** The keys in `hooks.state` of the hooks that the user has trusted and not switched off. */
  trustedHooks: string[];
}

const asTable = (value: unknown) => (isObject(value) ? value : {});

const listTables = (value: unknown) =>
  Object.entries(asTable(value)).map(([key, table]) => [key, asTable(table)] as const);

/** Undefined for a file that is missing or empty, or that is not TOML, which Codex reports itself. */
export function loadConfig(file: string): CodexConfig | undefined {
  const text = readSettingsText(file);
  if (!text) return undefined;
  let config: Record<string, unknown>;
  try {
    config = parse(text, {integersAsBigInt: 'asNeeded'});
  } catch {
    return undefined;
  }
  const features = asTable(config.features);
  const key = ['hooks', 'codex_hooks'].find((name) => typeof features[name] === 'boolean');
  return {
    hooksFeature: key === undefined ? undefined : {key, isOn: features[key] === true},
    allowsManagedHooksOnly: config.allow_managed_hooks_only === true,
    projectTrust: new Map(listTables(config.projects).map(([folder, table]) => [folder, table.trust_level])),
    trustedHooks: listTables(asTable(config.hooks).state)
      .filter(([, state]) => state.trusted_hash && state.enabled !== false)
      .map(([hook]) => hook),
  };
}

const SYSTEM_FOLDER =
  process.platform === 'win32'
    ? path.join(process.env.ProgramData ?? 'C:\\ProgramData', 'OpenAI', 'Codex')
    : '/etc/codex';

/** The setting that keeps Codex from running the user's hooks in the folder `cwd`, if there is one. */
export function findHooksOff(configDir: string, cwd: string, reader: Reader): HooksOff | undefined {
  const read = (file: string) => reader.read(file, loadConfig);
  const requirements = path.join(SYSTEM_FOLDER, 'requirements.toml');
  if (read(requirements)?.allowsManagedHooksOnly)
    return {file: requirements, setting: 'allow_managed_hooks_only', isManaged: true};

  const userFile = path.join(configDir, 'config.toml');
  const {folders, mainRoot} = findProjectFolders(cwd, reader);
  // Codex reads a project's files only once the user trusts the project.
  const trust = read(userFile)?.projectTrust;
  const isTrusted = (folder: string) =>
    [folder, ...folders.slice(-1), mainRoot].map((each) => trust?.get(each)).find(Boolean) === 'trusted';
  const files = [
    requirements,
    path.join(SYSTEM_FOLDER, 'managed_config.toml'),
    ...folders.filter(isTrusted).map((folder) => path.join(folder, '.codex', 'config.toml')),
    userFile,
    path.join(SYSTEM_FOLDER, 'config.toml'),
  ];
  // The first file that has the setting decides.
  const file = files.find((each) => read(each)?.hooksFeature);
  const feature = file && read(file)?.hooksFeature;
  if (!file || !feature || feature.isOn) return undefined;
  return {file, setting: `features.${feature.key} = false`, isManaged: path.dirname(file) === SYSTEM_FOLDER};
}
