import {loadBundle} from '../store/bundles.ts';

// Whatever goes wrong, the agent must see a silent success: it shows any output, and exit 2 would block its tool call.
process.on('uncaughtException', () => process.exit(0));
loadBundle(`hook-${process.argv[2]}`);
