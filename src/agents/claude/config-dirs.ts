import os from 'node:os';
import path from 'node:path';
import {readRememberedConfigDirs} from '../shared/config-dirs.ts';
import {directReader, type Reader} from '../../store/reader.ts';

/** The folder that Claude Code uses under this environment. */
export function resolveConfigDir(env: NodeJS.ProcessEnv): string {
  return path.resolve(env.CLAUDE_CONFIG_DIR || path.join(os.homedir(), '.claude'));
}

/** Every folder that may hold sessions: this environment's, the default one, and those met before. */
export function listConfigDirs(reader: Reader = directReader): string[] {
  return [
    ...new Set([
      resolveConfigDir(process.env),
      resolveConfigDir({}),
      ...readRememberedConfigDirs('claude', reader),
    ]),
  ];
}

/** The user's own settings in that folder, which hold hooks and the status line. */
export function settingsFileOf(home: string): string {
  return path.join(home, 'settings.json');
}
