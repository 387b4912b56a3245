import type {RunCommand} from '../../core/command.ts';
import {awayFlag} from '../../store/user-flags.ts';

export const run: RunCommand = () => {
  awayFlag.write({atMs: Date.now()});
  console.log('You are away until `bellboard back`.');
};
