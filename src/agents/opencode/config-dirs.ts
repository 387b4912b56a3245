import os from 'node:os';
import path from 'node:path';
import {readRememberedConfigDirs} from '../shared/config-dirs.ts';
import type {PluginAgent} from '../shared/plugin/agent.ts';
import {info} from './info.ts';

/** Relative to the config folder. Version 2 finds it there, and version 1 needs it in a list. */
export const PLUGIN_PATH = './plugins/bellboard/tui.js';

/** The folder that OpenCode uses under this environment. */
export function resolveConfigDir(env: NodeJS.ProcessEnv): string {
  const parent = env.XDG_CONFIG_HOME || path.join(os.homedir(), '.config');
  return path.resolve(env[info.configDirVariable] || path.join(parent, 'opencode'));
}

export const pluginAgent: PluginAgent = {
  info,
  listConfigDirs: (reader) => [
    ...new Set([
      resolveConfigDir(process.env),
      resolveConfigDir({}),
      ...readRememberedConfigDirs(info.id, reader),
    ]),
  ],
  pluginFile: (configDir) => path.join(configDir, PLUGIN_PATH),
};
