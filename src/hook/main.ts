// The agents run this as `hook.cjs AGENT`.
import {AGENT_INFOS, HOOK_LOADERS} from '../agents/registry.ts';

// Whatever goes wrong, the agent must see a silent success: it shows any output, and exit 2 would block its tool call.
const exitSilently = () => process.exit(0);
process.on('uncaughtException', exitSilently);
HOOK_LOADERS[AGENT_INFOS.findIndex(({id}) => id === process.argv[2])]?.().catch(exitSilently);
