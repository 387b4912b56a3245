import {showBoard} from '../../tui/show.ts';
import type {RunCommand} from '../spec.ts';

export const run: RunCommand = () => showBoard('popup');
