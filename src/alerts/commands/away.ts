import {awayMarks, CURRENT} from '../presence/records.ts';
import type {RunCommand} from '../../core/command.ts';

export const run: RunCommand = () => {
  awayMarks.write(CURRENT, {atMs: Date.now()});
  console.log('You are away until `bellboard back`.');
};
