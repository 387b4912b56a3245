import os from 'node:os';
import path from 'node:path';
import type {Meter} from '../../../usage/parser.ts';
import {claudeHomes} from '../config-dirs.ts';
import {readAccount, refreshAccount} from './account.ts';
import {parseTranscript} from './transcript.ts';
import {usualCompaction} from './context-window.ts';

export const meter: Meter = {
  agent: 'claude',
  // Some versions kept their transcripts in the second place.
  homes: () => [...claudeHomes(), path.join(os.homedir(), '.config', 'claude')],
  folders: ['projects'],
  // Before any inner brace, so the key is the line's own.
  skip: /^\{[^{]*,"(?:type":"(?:user|attachment)"|attachment":)/,
  parse: parseTranscript,
  usualCompaction,
  readAccount,
  refreshAccount,
};
