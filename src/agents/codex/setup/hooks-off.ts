import path from 'node:path';
import type {Reader} from '../../../store/reader.ts';
import {findProjectFolders, type HooksOff} from '../../shared/hooks-off.ts';
import {loadConfig} from './config-file.ts';

const SYSTEM_FOLDER =
  process.platform === 'win32'
    ? path.join(process.env.ProgramData ?? 'C:\\ProgramData', 'OpenAI', 'Codex')
    : '/etc/codex';

/** The setting that keeps Codex from running the user's hooks in the folder `cwd`, if there is one. */
export function findHooksOff(home: string, cwd: string, reader: Reader): HooksOff | undefined {
  const read = (file: string) => reader.read(file, loadConfig);
  const requirements = path.join(SYSTEM_FOLDER, 'requirements.toml');
  if (read(requirements)?.allowsManagedHooksOnly)
    return {file: requirements, setting: 'allow_managed_hooks_only', isManaged: true};

  const userFile = path.join(home, 'config.toml');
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
