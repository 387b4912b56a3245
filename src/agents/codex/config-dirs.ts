import os from 'node:os';
import path from 'node:path';
import {readRememberedConfigDirs} from '../shared/config-dirs.ts';
import {directReader, type Reader} from '../../store/reader.ts';

/** The folder that Codex uses under this environment. */
export function resolveConfigDir(env: NodeJS.ProcessEnv): string {
  return path.resolve(env.CODEX_HOME || path.join(os.homedir(), '.codex'));
}

/** Every folder that may hold sessions: this environment's, the default one, and those met before. */
export function listConfigDirs(reader: Reader = directReader): string[] {
  return [
    ...new Set([
      resolveConfigDir(process.env),
      resolveConfigDir({}),
      ...readRememberedConfigDirs('codex', reader),
    ]),
  ];
}

export const hooksFileOf = (home: string): string => path.join(home, 'hooks.json');
