import {INSTALLERS} from '../agents/registry.ts';
import type {Installer} from '../agents/agent.ts';
import type {Settings} from '../core/settings.ts';
import {readText} from '../system/files.ts';
import type {Change} from './change.ts';
import {hookCommand, hasHookCommand} from './hook-command.ts';
import {withHooks} from './hooks.ts';

/** One config folder of one agent. */
export interface AgentConfig {
  installer: Installer;
  configDir: string;
}

export function findAgentConfigs(): AgentConfig[] {
  return INSTALLERS.flatMap((installer) =>
    installer.findConfigDirs().map((configDir) => ({installer, configDir})),
  );
}

/** Registers the hooks that these settings call for, and no others. */
export function hooksChange({installer, configDir}: AgentConfig, settings: Settings): Change | undefined {
  if (!installer.hooksFile || !installer.hooks) return undefined;
  const file = installer.hooksFile(configDir);
  const entries = installer.hooks(settings);
  const events = new Set(entries.map(({event}) => event));
  return {
    file,
    part: 'hooks',
    summary: `Hooks for ${installer.name}: ${[...events].join(', ')}.`,
    followUp: installer.stepAfterSetup,
    edit: (text, original) => withHooks(file, text, original, entries, hookCommand(installer)),
  };
}

/** Whether the folder has our hooks. Its hooks file does not have to be valid JSON. */
export function isInstalled({installer, configDir}: AgentConfig): boolean {
  if (!installer.hooksFile) return false;
  return hasHookCommand(readText(installer.hooksFile(configDir)) ?? '', installer);
}
