import path from 'node:path';
import {defineConfigDirs} from '../shared/config-dirs.ts';
import {info} from './info.ts';

export const {resolveConfigDir, listConfigDirs} = defineConfigDirs(info);

export const hooksFileOf = (home: string): string => path.join(home, 'hooks.json');
