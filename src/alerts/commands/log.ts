import type {RunCommand} from '../../core/command.ts';
import {cleanLine} from '../../core/text.ts';
import {formatMoment} from '../../core/time.ts';
import {readLog} from '../../store/log.ts';

const RECENT = 50;

export const run: RunCommand = ({flags}) => {
  const entries = readLog();
  if (flags.json) {
    const stamped = entries.map(({atMs, ...entry}) => ({at: new Date(atMs).toISOString(), ...entry}));
    return console.log(JSON.stringify({version: 1, entries: stamped}));
  }
  if (entries.length === 0)
    return console.log('Nothing has been decided yet. `bellboard test` tries an alert.');
  const recent = entries.slice(-RECENT).map((entry) => ({...entry, session: cleanLine(entry.session ?? '')}));
  const width = Math.max(...recent.map(({session}) => session.length));
  for (const {atMs, kind, session, text} of recent) {
    const time = formatMoment(atMs, Date.now());
    console.log([time, kind.padEnd(7), session.padEnd(width), cleanLine(text, 500)].join('  '));
  }
};
