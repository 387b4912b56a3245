import type {CommandSpec} from '../spec.ts';

export const usageCommands: CommandSpec[] = [];
