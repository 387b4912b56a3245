import path from 'node:path';
import {defineConfigDirs} from '../shared/config-dirs.ts';
import {info} from './info.ts';

export const {resolveConfigDir, listConfigDirs, toConfigDirEnv} = defineConfigDirs(info);

export const hooksFilePath = (configDir: string): string => path.join(configDir, 'hooks.json');
