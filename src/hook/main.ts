// The agents run this as `hook.cjs AGENT`. It does not use the registry, which would load every agent's code.
const HOOKS = new Map<string | undefined, () => Promise<unknown>>([
  ['claude', () => import('../agents/claude/hook/main.ts')],
  ['codex', () => import('../agents/codex/hook/main.ts')],
]);

// Whatever goes wrong, the agent must see a silent success: it shows any output, and exit 2 would block its tool call.
const exitSilently = () => process.exit(0);
process.on('uncaughtException', exitSilently);
HOOKS.get(process.argv[2])?.().catch(exitSilently);
