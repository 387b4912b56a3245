// The plugins that setup installs in the agents' config folders, and what `doctor` says about them.
import type {AgentPlugin} from '../agents/agent.ts';
import {whyRepliesAreOff} from '../approvals/settings.ts';
import type {Check} from '../core/check.ts';
import type {Settings} from '../core/settings.ts';
import {type AgentConfig, findAgentConfigs} from './agent-configs.ts';
import {previewChange} from './change.ts';
import {listEntryChanges} from './list-entries.ts';

export interface PluginPlace {
  plugin: AgentPlugin;
  configDir: string;
  /** The plugin's file or folder. */
  path: string;
}

/** Every config folder whose agent has a plugin, whether or not it is installed. */
export function listPluginPlaces(): PluginPlace[] {
  return findAgentConfigs().flatMap(({installer: {plugin}, configDir}) =>
    plugin ? {plugin, configDir, path: plugin.path(configDir)} : [],
  );
}

export function listInstalledPlugins(): PluginPlace[] {
  return listPluginPlaces().filter(({plugin, configDir}) => plugin.isInstalled(configDir));
}

export const isOnlyForReplies = ({plugin}: PluginPlace): boolean => plugin.isOnlyForReplies === true;

const describeOutdated = (path: string) => `The plugin in ${path} is missing, or is from another build.`;

/** Checks the plugin through which an agent reports its sessions, if it has one. */
export async function checkReportingPlugin(agent: AgentConfig): Promise<Check[]> {
  const {
    installer: {name, plugin},
    configDir,
  } = agent;
  if (!plugin || plugin.isOnlyForReplies) return [];
  const fault = (text: string): Check[] => [{name, level: 'fault', text, repair: 'Run `bellboard setup`.'}];
  if (!plugin.isCurrent(configDir)) return fault(describeOutdated(plugin.path(configDir)));
  const unlisted = listEntryChanges(agent)
    .map(previewChange)
    .find(({before, after}) => before !== after);
  return unlisted ? fault(`${unlisted.file} does not list the plugin.`) : plugin.check(configDir);
}

/** The findings of `doctor`. There are none while replies have never been set up. */
export async function checkReplies(settings: Settings): Promise<Check[]> {
  const name = 'Replies';
  if (whyRepliesAreOff(settings)) {
    const repair = 'Run `bellboard setup` to remove it.';
    return listInstalledPlugins()
      .filter(isOnlyForReplies)
      .map(({path}) => {
        const text = `Replies are off, and the plugin in ${path} is still loaded.`;
        return {name, level: 'warning', text, repair};
      });
  }
  const found = listPluginPlaces()
    .filter(isOnlyForReplies)
    .map(async ({plugin, configDir, path}): Promise<Check[]> => {
      if (plugin.isCurrent(configDir)) return plugin.check(configDir);
      return [{name, level: 'fault', text: describeOutdated(path), repair: 'Run `bellboard setup --reply`.'}];
    });
  return [{name, level: 'ok', text: 'Replies and stops are on.'}, ...(await Promise.all(found)).flat()];
}
