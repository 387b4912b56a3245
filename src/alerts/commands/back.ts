import type {RunCommand} from '../../core/command.ts';
import {awayFlag} from '../../store/user-flags.ts';

export const run: RunCommand = () => {
  awayFlag.remove();
  console.log('You are back. Your keyboard, mouse and focus decide where alerts go again.');
};
