import type {CommandSpec} from '../spec.ts';

export const wiringCommands: CommandSpec[] = [];
