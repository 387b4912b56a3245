import {awayFlag, CURRENT} from '../presence/records.ts';
import type {RunCommand} from '../../core/command.ts';

export const run: RunCommand = () => {
  awayFlag.remove(CURRENT);
  console.log('You are back: alerts go by your keyboard, mouse and focus again.');
};
