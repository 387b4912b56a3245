import type {CommandSpec} from '../spec.ts';

export const hostsCommands: CommandSpec[] = [];
