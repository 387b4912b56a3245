import type {Meter} from '../meter.ts';
import {codexHomes} from './homes.ts';
import {MARKERS, parseRollout} from './usage-rollout.ts';

export const meter: Meter = {
  agent: 'codex',
  homes: codexHomes,
  folders: ['sessions', 'archived_sessions'],
  markers: MARKERS,
  parse: parseRollout,
};
