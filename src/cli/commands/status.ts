import {statusOf} from '../../core/status.ts';
import {readBoard} from '../../feed/feed.ts';
import type {RunCommand} from '../spec.ts';

export const run: RunCommand = () => {
  console.log(JSON.stringify(statusOf(readBoard()), null, 2));
};
