import path from 'node:path';
import {defineConfigDirs} from '../shared/config-dirs.ts';
import {info} from './info.ts';

export const {resolveConfigDir, listConfigDirs} = defineConfigDirs(info);

/** The user's own settings in that folder, which hold hooks and the status line. */
export function settingsFileOf(home: string): string {
  return path.join(home, 'settings.json');
}
