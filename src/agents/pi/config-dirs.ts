import path from 'node:path';
import {defineConfigDirs} from '../shared/config-dirs.ts';
import {info} from './info.ts';

export const {resolveConfigDir, listConfigDirs, toConfigDirEnv} = defineConfigDirs(info);

/** Pi loads every `.js` file in that folder as an extension. */
export const pluginFile = (configDir: string) => path.join(configDir, 'extensions', 'bellboard.js');

/** Holds a folder of transcripts for each working folder, unless the user chose another place. */
export const sessionsFolder = (configDir: string) => path.join(configDir, 'sessions');
