import {showBoard} from '../../tui/runtime/run.ts';
import type {RunCommand} from '../../core/command.ts';

export const run: RunCommand = () => showBoard('board');
