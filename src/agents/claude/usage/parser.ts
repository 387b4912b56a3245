import os from 'node:os';
import path from 'node:path';
import type {UsageParser} from '../../../usage/parser.ts';
import {listConfigDirs} from '../config-dirs.ts';
import {readAccount, refreshAccount} from './account.ts';
import {parseTranscript} from './transcript.ts';
import {usualCompaction} from './context-window.ts';

export const usageParser: UsageParser = {
  agent: 'claude',
  // Some versions kept their transcripts in the second place.
  listConfigDirs: () => [...listConfigDirs(), path.join(os.homedir(), '.config', 'claude')],
  folders: ['projects'],
  // Before any inner brace, so the key is the line's own.
  skip: /^\{[^{]*,"(?:type":"(?:user|attachment)"|attachment":)/,
  parse: parseTranscript,
  usualCompaction,
  readAccount,
  refreshAccount,
};
