// Installs the file that an agent loads as our plugin. That file only loads the code from bellboard's installed copy,
// so an upgrade changes both in one step, and the agent starts as usual when the copy is missing or damaged.
import fs from 'node:fs';
import path from 'node:path';
import {bestEffort, UserError} from '../../../core/errors.ts';
import {installedFile} from '../../../store/launcher.ts';
import {readText, removeFile, replaceFile} from '../../../system/files.ts';
import type {Installer, AgentPlugin} from '../../agent.ts';
import type {PluginAgent} from './agent.ts';
import {checkPlugin} from './checks.ts';

const FIRST_LINE =
  '// Connects this agent to bellboard. `bellboard setup` writes this file, and `bellboard uninstall` removes it.';
const MADE_FOLDERS = /^\/\/ Folders that were made for this file: (\d)$/m;

export interface PluginInstallerOptions extends PluginAgent, Pick<Installer, 'listEntries'> {
  /** JavaScript for a plugin that does nothing, which the file exports when it cannot load the code. */
  emptyPlugin: string;
  /** How a session that is already open loads the plugin, as a sentence. */
  stepAfterSetup: string;
  /** Whether a process in a terminal should have loaded the plugin. `words` are its program and arguments. */
  loadsPlugin(words: string[]): boolean;
}

/** The installer of an agent whose plugin is the default export of `src/agents/ID/plugin/main.ts`. */
export function definePluginInstaller(options: PluginInstallerOptions): Installer {
  const {info, emptyPlugin, stepAfterSetup, listEntries} = options;

  const createText = (madeFolders: number) => `${FIRST_LINE}
// Folders that were made for this file: ${madeFolders}
import fs from 'node:fs';
import {createRequire} from 'node:module';

function load() {
  try {
    const installedFile = ${JSON.stringify(installedFile())};
    const {folder} = JSON.parse(fs.readFileSync(installedFile, 'utf8'));
    const file = folder + '/plugin-${info.id}.cjs';
    // An agent that compiles its plugins may refuse \`require\`, so this runs the file itself, once for a process.
    const loaded = (globalThis.bellboardPlugins ??= {});
    if (!loaded[file]) {
      const code = {exports: {}};
      const run = new Function('module', 'require', '__dirname', fs.readFileSync(file, 'utf8'));
      run(code, createRequire(installedFile), folder);
      loaded[file] = code.exports.default;
    }
    return loaded[file];
  } catch {
    // bellboard is deleted or damaged. The agent goes on without it.
  }
}

export default load() ?? (${emptyPlugin});
`;

  const read = (configDir: string) => bestEffort(() => readText(options.pluginFile(configDir))) ?? '';
  const countMadeFolders = (configDir: string) => Number(MADE_FOLDERS.exec(read(configDir))?.[1] ?? 0);
  const isInstalled = (configDir: string) => read(configDir).startsWith(FIRST_LINE);
  const isCurrent = (configDir: string) => read(configDir) === createText(countMadeFolders(configDir));

  /** The folders between the config folder and the file, the deepest first. */
  function listFolders(configDir: string): string[] {
    const names = path.relative(configDir, options.pluginFile(configDir)).split(path.sep).slice(0, -1);
    return names.map((_, index) => path.join(configDir, ...names.slice(0, index + 1))).toReversed();
  }

  function install(configDir: string): void {
    const file = options.pluginFile(configDir);
    // A power cut can leave our file empty.
    if (!isInstalled(configDir) && readText(file))
      throw new UserError(`${file} is not bellboard's. Rename that file.`);
    const missing = listFolders(configDir).filter((folder) => !fs.existsSync(folder));
    try {
      replaceFile(file, createText(missing.length + countMadeFolders(configDir)));
    } catch (error) {
      removeIfEmpty(missing);
      throw error;
    }
  }

  const plugin: AgentPlugin = {
    path: (configDir) => options.pluginFile(configDir),
    purpose: `reports ${info.name}'s sessions, and carries your answers`,
    stepAfterSetup,
    isInstalled,
    isCurrent,
    install,
    upgrade(configDir) {
      if (isInstalled(configDir) && !isCurrent(configDir)) install(configDir);
    },
    remove(configDir) {
      const made = listFolders(configDir).slice(0, countMadeFolders(configDir));
      removeFile(options.pluginFile(configDir));
      removeIfEmpty(made);
    },
    check: (configDir) => checkPlugin(options, configDir),
  };

  return {
    id: info.id,
    name: info.name,
    findConfigDirs: () => options.listConfigDirs().filter((configDir) => fs.existsSync(configDir)),
    plugin,
    listEntries,
    check: async () => [],
  };
}

function removeIfEmpty(folders: string[]): void {
  for (const folder of folders) bestEffort(() => fs.rmdirSync(folder));
}
