import type {RunCommand} from '../../core/command.ts';
import {span} from '../../core/terminal-text/line.ts';
import {cleanLine} from '../../core/text.ts';
import {formatMoment} from '../../core/time.ts';
import {readLog} from '../../store/log.ts';
import {say} from '../../system/prompts.ts';
import {describeEntry, summarizeLog} from '../model/log-lines.ts';

const RECENT = 50;

export const run: RunCommand = ({flags}) => {
  const entries = readLog();
  if (flags.json) {
    const stamped = entries.map(({atMs, ...entry}) => ({at: new Date(atMs).toISOString(), ...entry}));
    return console.log(JSON.stringify({version: 1, entries: stamped}));
  }
  if (entries.length === 0) return console.log('The log is empty. `bellboard test` sends a test alert.');
  const lines = flags.all ? entries.map(describeEntry) : summarizeLog(entries).slice(-RECENT);
  const shown = lines.map((line) => ({...line, session: cleanLine(line.session ?? '')}));
  const width = Math.max(0, ...shown.map(({session}) => session.length));
  for (const {atMs, label, session, text} of shown) {
    const time = formatMoment(atMs, Date.now());
    const columns = `${time}  ${label.padEnd(8)}  ${session.padEnd(width)}  `;
    say(cleanLine(text, 600), 'plain', [span(columns)]);
  }
  if (lines.length < entries.length) console.log('\n`bellboard log --all` lists every entry.');
};
