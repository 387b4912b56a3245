import path from 'node:path';
import {defineConfigDirs} from '../shared/config-dirs.ts';
import {info} from './info.ts';

export const {resolveConfigDir, listConfigDirs, toConfigDirEnv} = defineConfigDirs(info);

/** The user's own settings in that folder, which hold hooks and the status line. */
export function userSettingsFile(configDir: string): string {
  return path.join(configDir, 'settings.json');
}
