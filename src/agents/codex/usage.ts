import type {Meter} from '../../usage/parser.ts';
import {codexHomes} from './homes.ts';
import {parseRollout, SKIP} from './usage-rollout.ts';

export const meter: Meter = {
  agent: 'codex',
  homes: codexHomes,
  folders: ['sessions', 'archived_sessions'],
  skip: SKIP,
  parse: parseRollout,
};
