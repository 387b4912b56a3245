import {awayFlag, CURRENT} from '../presence/records.ts';
import type {RunCommand} from '../../core/command.ts';

export const run: RunCommand = () => {
  awayFlag.write(CURRENT, {atMs: Date.now()});
  console.log('You are away until `bellboard back`.');
};
