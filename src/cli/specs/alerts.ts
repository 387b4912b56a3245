import type {CommandSpec} from '../spec.ts';

export const alertsCommands: CommandSpec[] = [];
