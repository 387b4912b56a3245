// Setting up replies: the setting, and a plugin for each agent that needs one.
import type {ReplyPlugin} from '../agents/agent.ts';
import {whyRepliesAreOff} from '../approvals/settings.ts';
import type {Check} from '../core/check.ts';
import type {Settings} from '../core/settings.ts';
import {findAgentConfigs} from './agent-configs.ts';

export interface PluginPlace {
  plugin: ReplyPlugin;
  agentName: string;
  configDir: string;
  folder: string;
}

/** Every config folder whose agent takes replies through a plugin, whether or not it is installed. */
export function listPluginPlaces(): PluginPlace[] {
  return findAgentConfigs().flatMap(({installer: {name, replyPlugin: plugin}, configDir}) =>
    plugin ? {plugin, agentName: name, configDir, folder: plugin.folder(configDir)} : [],
  );
}

export function listInstalledPlugins(): PluginPlace[] {
  return listPluginPlaces().filter(({plugin, configDir}) => plugin.isInstalled(configDir));
}

/** The findings of `doctor`. There are none while replies have never been set up. */
export async function checkReplies(settings: Settings): Promise<Check[]> {
  const name = 'Replies';
  const whyOff = whyRepliesAreOff(settings);
  if (whyOff) {
    const repair = 'Run `bellboard setup` to remove it.';
    return listInstalledPlugins().map(({folder}) => {
      return {
        name,
        level: 'warning',
        text: `Replies are off, and the plugin in ${folder} is still loaded.`,
        repair,
      };
    });
  }
  const found = listPluginPlaces().map(async ({plugin, configDir, folder}): Promise<Check[]> => {
    if (plugin.isCurrent(configDir)) return plugin.check(configDir);
    const text = `The plugin in ${folder} is missing, or is not the one of this build.`;
    return [{name, level: 'fault', text, repair: 'Run `bellboard setup --reply`.'}];
  });
  return [{name, level: 'ok', text: 'Replies and stops are on.'}, ...(await Promise.all(found)).flat()];
}
