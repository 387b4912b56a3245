import type {RunCommand} from '../../core/command.ts';
import {awayFlag} from '../../store/user-flags.ts';

export const run: RunCommand = () => {
  awayFlag.remove();
  console.log('You are back: alerts go by your keyboard, mouse and focus again.');
};
