// Installs the plugin of `../plugin/`. Claude Code loads every plugin in its `skills` folder, so no settings are edited.
import fs from 'node:fs';
import path from 'node:path';
import {bestEffort, UserError} from '../../../core/errors.ts';
import {settingsFile} from '../../../settings/read.ts';
import {build, distFolder} from '../../../store/bundles.ts';
import {launcherFile} from '../../../store/launcher.ts';
import {statePath} from '../../../store/paths.ts';
import {listFolder, readText, replaceFile} from '../../../system/files.ts';
import type {AgentPlugin} from '../../agent.ts';
import type {Paths} from '../plugin/files.ts';
import {pluginFolder, pluginPathsFile} from '../state/replies.ts';
import {checkListeners} from './plugin-checks.ts';

/** An empty file that says that the `skills` folder is ours to delete. */
const MADE_PARENT = 'made-skills-folder';

const isInstalled = (configDir: string) => fs.existsSync(pluginPathsFile(configDir));

/** The text of each file that comes with this build, by its path. */
function listCodeFiles(configDir: string): [string, string][] {
  const manifest = {
    name: 'bellboard',
    version: build.version,
    description: 'Carries replies and stops from bellboard. `bellboard uninstall` removes it.',
  };
  const code = fs.readFileSync(path.join(distFolder(), 'bundles', 'claude-plugin.js'), 'utf8');
  const folder = pluginFolder(configDir);
  return [
    [path.join(folder, 'hooks', 'register.js'), code],
    [path.join(folder, 'hooks', 'hooks.json'), JSON.stringify({modules: ['./register.js']})],
    [path.join(folder, '.claude-plugin', 'plugin.json'), JSON.stringify(manifest)],
  ];
}

function listFiles(configDir: string): [string, string][] {
  const paths: Paths = {
    folder: statePath('replies'),
    settingsFile: settingsFile(),
    launcherFile: launcherFile(),
  };
  return [[pluginPathsFile(configDir), JSON.stringify(paths)], ...listCodeFiles(configDir)];
}

const isSame = ([file, text]: [string, string]) => readText(file) === text;

/** Claude Code reloads a plugin whose files were written, so the unchanged ones are left alone. */
function writeChanged(files: [string, string][]): void {
  for (const [file, text] of files.filter((each) => !isSame(each))) replaceFile(file, text);
}

export const plugin: AgentPlugin = {
  path: pluginFolder,
  purpose: 'carries replies to Claude Code',
  isOnlyForReplies: true,
  stepAfterSetup: 'In Claude Code sessions that are already open, run /reload-plugins to allow replies.',
  isInstalled,
  isCurrent: (configDir) => listFiles(configDir).every(isSame),
  install(configDir) {
    const folder = pluginFolder(configDir);
    if (!isInstalled(configDir) && listFolder(folder).length > 0)
      throw new UserError(`${folder} contains files that are not bellboard's. Rename that folder.`);
    const hadParent = fs.existsSync(path.dirname(folder));
    writeChanged(listFiles(configDir));
    if (!hadParent) replaceFile(path.join(folder, MADE_PARENT), '');
  },
  upgrade(configDir) {
    if (isInstalled(configDir)) writeChanged(listCodeFiles(configDir));
  },
  remove(configDir) {
    const folder = pluginFolder(configDir);
    const madeParent = fs.existsSync(path.join(folder, MADE_PARENT));
    fs.rmSync(folder, {recursive: true, force: true});
    // Claude Code makes a data folder for each plugin. Either folder stays if it holds anything.
    const dataFolder = path.join(configDir, 'plugins', 'data', 'bellboard-skills-dir');
    for (const each of madeParent ? [dataFolder, path.dirname(folder)] : [dataFolder])
      bestEffort(() => fs.rmdirSync(each));
  },
  check: checkListeners,
};
