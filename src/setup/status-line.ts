import {checkJsonObject, nodeAt, sourceAt, valueAt} from '../core/json-text.ts';
import {isObject} from '../core/json.ts';
import type {Change} from './change.ts';
import {isLocalStatusLine, parseStatusLine, statusLineCommand} from './hook-command.ts';
import {removeAt, replaceSource, setAt} from './edit-json.ts';

const LINE = ['statusLine'];
const COMMAND = [...LINE, 'command'];
const REFRESH = [...LINE, 'refreshInterval'];

// An idle agent does not rerun its line, which counts the other sessions. Odd, so as to be told from the user's own.
const REFRESH_SECONDS = 7;

function commandIn(text: string): string | undefined {
  const command: unknown = nodeAt(text, COMMAND)?.value;
  return typeof command === 'string' ? command : undefined;
}

/** Whether the status line in an agent's settings is bellboard's. */
export function hasOurStatusLine(text: string): boolean {
  return isLocalStatusLine(commandIn(text) ?? '');
}

/** Puts our status line around the user's own. */
export function statusLineChange(file: string): Change {
  return {
    file,
    part: 'statusLine',
    summary: 'The status line: it records context and limits, and still shows your own line.',
    edit(text) {
      checkJsonObject(file, text);
      const current = commandIn(text);
      const command = statusLineCommand((parseStatusLine(current ?? '') ?? {previous: current}).previous);
      if (command === current) return text;
      if (current === undefined) {
        const line = valueAt(text, LINE);
        const ours = {type: 'command', command, refreshInterval: REFRESH_SECONDS};
        return setAt(text, LINE, {...(isObject(line) && line), ...ours});
      }
      const edited = setAt(text, COMMAND, command);
      return sourceAt(text, REFRESH) ? edited : setAt(edited, REFRESH, REFRESH_SECONDS);
    },
  };
}

/** Gives the slot back to the line that ours carries. One that has displaced ours stays, as does another machine's. */
export function withoutStatusLine(text: string, original: string): string {
  const ours = parseStatusLine(commandIn(text) ?? '');
  if (!ours || !isLocalStatusLine(commandIn(text) ?? '')) return text;
  if (ours.previous === undefined) {
    const blank = commandIn(original) ? undefined : sourceAt(original, LINE);
    return blank ? replaceSource(text, LINE, blank) : removeAt(text, LINE, original);
  }
  const source = commandIn(original) === ours.previous ? sourceAt(original, COMMAND) : undefined;
  const edited = replaceSource(text, COMMAND, source ?? JSON.stringify(ours.previous));
  const isOurs = valueAt(text, REFRESH) === REFRESH_SECONDS && valueAt(original, REFRESH) !== REFRESH_SECONDS;
  return isOurs ? removeAt(edited, REFRESH, original) : edited;
}
