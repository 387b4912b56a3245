import {showBoard} from '../../tui/show.ts';
import type {RunCommand} from '../../core/command.ts';

export const run: RunCommand = () => showBoard('board');
