// What a full list of closed sessions adds to each pass over the board, once its file has been read.
import {mergeEntries, toClosedSessions} from '../../src/sessions/model/closed-list.ts';
import type {Case} from '../kit.ts';

const ENTRIES = 200;
const PASSES = 500;

const measure: Case = async () => {
  const entries = Array.from({length: ENTRIES}, (_, index) => {
    const place = {agent: 'claude', conversationId: `c${index}`, configDir: '/c', cwd: `/work/${index}`};
    const details = {...place, title: `Task ${index}`, state: 'done' as const, flags: []};
    return {id: `closed-${index}`, runAtMs: index, listedAtMs: index, closedAtMs: index, details};
  });
  const startMs = performance.now();
  for (let pass = 0; pass < PASSES; pass++) toClosedSessions(mergeEntries(entries, [], ENTRIES));
  return [{name: 'Listing 200 closed sessions', value: (performance.now() - startMs) / PASSES, unit: 'ms'}];
};

export default measure;
