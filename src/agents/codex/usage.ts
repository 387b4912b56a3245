import type {Meter} from '../meter.ts';
import {codexHomes} from './homes.ts';
import {parseRollout, SKIP} from './usage-rollout.ts';

export const meter: Meter = {
  agent: 'codex',
  homes: codexHomes,
  folders: ['sessions', 'archived_sessions'],
  skip: SKIP,
  parse: parseRollout,
};
