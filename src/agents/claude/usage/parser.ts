import os from 'node:os';
import path from 'node:path';
import type {UsageParser} from '../../../usage/parser.ts';
import {listConfigDirs} from '../config-dirs.ts';
import {readAccount} from './account.ts';
import {refreshAccount} from './refresh-account.ts';
import {parseTranscript} from './transcript.ts';
import {usualCompaction} from './context-window.ts';
import {PRICE_LIST} from './prices.ts';

export const usageParser: UsageParser = {
  agent: 'claude',
  // Some versions kept their transcripts in the second place.
  listConfigDirs: () => [...listConfigDirs(), path.join(os.homedir(), '.config', 'claude')],
  listPaths: () => ['projects'],
  // The key must come before any inner brace, so that a nested object cannot match.
  skip: /^\{[^{]*,"(?:type":"(?:user|attachment)"|attachment":)/,
  priceList: PRICE_LIST,
  parse: parseTranscript,
  usualCompaction,
  readAccount,
  refreshAccount,
};
