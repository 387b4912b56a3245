// Pi's messages and tool calls, which look the same in its events and in its transcripts.
import {isObject, pickTexts} from '../../core/json.ts';
import {cleanLine} from '../../core/text.ts';
import {shortenPath} from '../shared/conversation.ts';

/** The parts of a message's content. A prompt's content may also be plain text. */
export function listParts(content: unknown): Record<string, unknown>[] {
  if (typeof content === 'string') return [{type: 'text', text: content}];
  return Array.isArray(content) ? content.filter(isObject) : [];
}

export function readContentText(content: unknown): string {
  return listParts(content)
    .flatMap(({type, text}) => (type === 'text' && typeof text === 'string' ? text : []))
    .join('\n');
}

/** One line for a tool call: its command, pattern or path. */
export function summarizeCall(args: unknown, cwd: string): string {
  const {command, pattern, path = ''} = pickTexts(args, ['command', 'pattern', 'path']);
  return cleanLine(command ?? pattern ?? shortenPath(path, cwd));
}

/** One line for a failed API call. Pi gives the status and the provider's JSON, of which only the message is kept. */
export function describeError(errorMessage = ''): string {
  const line = cleanLine(errorMessage, 2000);
  const [, status, quoted] = /^(\d{3}:?) \{.*?"message": ?"((?:[^"\\]|\\.)+)"/.exec(line) ?? [];
  return (
    cleanLine(quoted ? `${status} ${quoted.replace(/\\(["\\/])/g, '$1')}` : line) || 'The API call failed.'
  );
}

/** The text of a transcript's entry, if it is a prompt. */
export function readPrompt(entry: unknown): string | undefined {
  const message = isObject(entry) && entry.message;
  return isObject(message) && message.role === 'user' ? readContentText(message.content) : undefined;
}
