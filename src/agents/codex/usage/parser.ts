import type {UsageParser} from '../../../usage/parser.ts';
import {listConfigDirs} from '../config-dirs.ts';
import {parseRollout, SKIP} from './rollout.ts';
import {PRICE_LIST} from './prices.ts';

export const usageParser: UsageParser = {
  agent: 'codex',
  listConfigDirs,
  listPaths: () => ['sessions', 'archived_sessions'],
  skip: SKIP,
  priceList: PRICE_LIST,
  parse: parseRollout,
};
