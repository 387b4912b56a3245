import {pickTexts} from '../core/json.ts';
import {loadBundle} from '../store/bundles.ts';
import {readInput} from './input.ts';

// Whatever goes wrong, the agent must see a silent success: it shows any output, and exit 2 would block its tool call.
process.on('uncaughtException', () => process.exit(0));

const [agent = ''] = process.argv.slice(2);
const input = readInput();
// A request runs far more code than any other event, so each event has a code cache of its own.
const {hook_event_name: event = ''} = pickTexts('payload' in input && input.payload, ['hook_event_name']);
const use = `hook-${agent}-${event}`.replace(/[^\w-]/g, '').slice(0, 60);
void loadBundle<typeof import('./main.ts')>('hook', use)
  .runHook(agent, input)
  .finally(() => process.exit(0));
