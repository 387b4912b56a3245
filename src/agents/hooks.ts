import type {Hook} from './agent.ts';

/** Each agent's hook, by the argument that we register. Loaded on use, so that none pays for another. */
export const HOOKS: Record<string, () => Promise<{hook: Hook}>> = {
  claude: () => import('./claude/hook.ts'),
  codex: () => import('./codex/hook.ts'),
};
