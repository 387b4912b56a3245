import type {UsageParser} from '../../../usage/parser.ts';
import {listConfigDirs} from '../config-dirs.ts';
import {parseRollout, SKIP} from './rollout.ts';

export const usageParser: UsageParser = {
  agent: 'codex',
  listConfigDirs,
  folders: ['sessions', 'archived_sessions'],
  skip: SKIP,
  parse: parseRollout,
};
