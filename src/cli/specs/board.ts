import type {CommandSpec} from '../spec.ts';

export const boardCommands: CommandSpec[] = [{name: 'board', summary: 'The full-screen board.'}];
