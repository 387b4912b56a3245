import type {Hook} from '../agent.ts';

export const hook: Hook = async () => undefined;
