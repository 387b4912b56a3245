import {checkJsonObject, nodeAt, sourceAt, valueAt} from '../core/json-text.ts';
import {isObject} from '../core/json.ts';
import type {Change} from './change.ts';
import {isLocalStatusLine, parseStatusLine, statusLineCommand} from './hook-command.ts';
import {removeAt, replaceSource, setAt} from './edit-json.ts';

const LINE = ['statusLine'];
const COMMAND = [...LINE, 'command'];
const REFRESH = [...LINE, 'refreshInterval'];

// Our line counts the other sessions, so it must refresh while the agent is idle. The unusual value tells our setting
// from the user's.
const REFRESH_SECONDS = 7;

function readCommand(text: string): string | undefined {
  const command: unknown = nodeAt(text, COMMAND)?.value;
  return typeof command === 'string' ? command : undefined;
}

export function hasOurStatusLine(text: string): boolean {
  return isLocalStatusLine(readCommand(text) ?? '');
}

/** Puts our status line around the user's own. */
export function statusLineChange(file: string): Change {
  return {
    file,
    part: 'statusLine',
    summary: 'The status line: it records context and limits, and still shows your own line.',
    edit(text) {
      checkJsonObject(file, text);
      const current = readCommand(text);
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

/** Restores the user's status line. A line that replaced ours is left alone, and so is another machine's. */
export function withoutStatusLine(text: string, original: string): string {
  const ours = parseStatusLine(readCommand(text) ?? '');
  if (!ours || !hasOurStatusLine(text)) return text;
  if (ours.previous === undefined) {
    const blank = readCommand(original) ? undefined : sourceAt(original, LINE);
    return blank ? replaceSource(text, LINE, blank) : removeAt(text, LINE, original);
  }
  const source = readCommand(original) === ours.previous ? sourceAt(original, COMMAND) : undefined;
  const edited = replaceSource(text, COMMAND, source ?? JSON.stringify(ours.previous));
  const isOurs = valueAt(text, REFRESH) === REFRESH_SECONDS && valueAt(original, REFRESH) !== REFRESH_SECONDS;
  return isOurs ? removeAt(edited, REFRESH, original) : edited;
}
