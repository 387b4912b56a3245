import type {Meter} from '../../../usage/parser.ts';
import {codexHomes} from '../config-dirs.ts';
import {parseRollout, SKIP} from './rollout.ts';

export const meter: Meter = {
  agent: 'codex',
  homes: codexHomes,
  folders: ['sessions', 'archived_sessions'],
  skip: SKIP,
  parse: parseRollout,
};
