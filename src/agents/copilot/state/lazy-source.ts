import fs from 'node:fs';
import type {Source} from '../../agent.ts';
import {listConfigDirs} from '../files.ts';
import {source as readSessions} from './source.ts';

/** Loads the source's bundle only once Copilot CLI has a folder. Listing a missing folder makes the reader wait for it. */
export const source: Source = (context) =>
  listConfigDirs(context.reader).some((dir) => fs.existsSync(dir) || context.reader.list(dir).length > 0)
    ? readSessions(context)
    : {sessions: [], processes: new Map(), unattended: 0, notes: [], cleanups: []};
