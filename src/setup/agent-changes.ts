import {INSTALLERS} from '../agents/registry.ts';
import type {Installer} from '../agents/agent.ts';
import type {Settings} from '../core/settings.ts';
import {readText} from '../system/files.ts';
import type {Change} from './change.ts';
import {hookCommand, hasHookCommand} from './hook-command.ts';
import {withHooks} from './hooks.ts';

/** One folder of one agent. */
export interface AgentHome {
  wiring: Installer;
  home: string;
}

/** Every folder of every agent on this machine. */
export function findAgentHomes(): AgentHome[] {
  return INSTALLERS.flatMap((wiring) => wiring.findConfigDirs().map((home) => ({wiring, home})));
}

/** Registers the hooks that these settings call for, and no others. */
export function hooksChange({wiring, home}: AgentHome, settings: Settings): Change {
  const file = wiring.hooksFile(home);
  const entries = wiring.hooks(settings);
  const events = new Set(entries.map(({event}) => event));
  return {
    file,
    part: 'hooks',
    summary: `Hooks for ${wiring.name}: ${[...events].join(', ')}.`,
    afterword: wiring.stepAfterSetup,
    edit: (text, original) => withHooks(file, text, original, entries, hookCommand(wiring)),
  };
}

/** Whether setup has been through this folder. Its file need not parse. */
export function isWired({wiring, home}: AgentHome): boolean {
  return hasHookCommand(readText(wiring.hooksFile(home)) ?? '', wiring);
}
