const ESCAPE_SEQUENCE = /\u001B(?:\[[0-?]*[ -/]*[@-~]|[\]PX^_][^\u0007\u001B]*(?:\u0007|\u001B\\))/g;
export const CONTROL_OR_DIRECTION =
  /[\u0000-\u001F\u007F-\u009F\u061C\u200E\u200F\u2028-\u202E\u2066-\u2069]/g;
const PLAIN = /^[ -~]*$/;

/** Untrusted text as one line that no terminal will act on, cut to `maxLength` UTF-16 units. */
export function cleanLine(text: string, maxLength = 300): string {
  const line = text
    .slice(0, maxLength * 8)
    .replace(ESCAPE_SEQUENCE, '')
    .replace(CONTROL_OR_DIRECTION, ' ')
    .replace(/ {2,}/g, ' ')
    .trim();
  if (line.length <= maxLength) return line;
  return `${line.slice(0, maxLength - 1).replace(/[\uD800-\uDBFF]$/, '')}…`;
}

/** The first line that holds anything, cleaned. */
export function firstLine(text: string): string {
  return cleanLine(/\S[^\n]*/.exec(text)?.[0] ?? '');
}

/** How many line breaks the text has before `end`. */
export function countLineBreaks(text: string, end = text.length): number {
  let count = 0;
  for (let index = 0; index < end; index++) if (text.charCodeAt(index) === 10) count++;
  return count;
}

/**
 * One line for a Markdown message: the question that it ends in, or else its first line that says something. A heading
 * such as "## Summary" does not.
 */
export function summarizeMessage(message: string): string {
  return findClosingQuestion(message) ?? firstLine(/^ *(?!#+ |```|~~~)\S.*/m.exec(message)?.[0] ?? message);
}

/** A longer closing line loses its first sentences, so that a row has room for the question itself. */
const QUESTION_LENGTH = 80;

function findClosingQuestion(message: string): string | undefined {
  const lines = message.trimEnd().slice(-4000).split('\n');
  const asks = (line: string) => /[?？؟][*_)"”]{0,3}$/.test(line.trimEnd());
  // The choices may follow the question as a list.
  const last = lines.findLast((line) => asks(line) || !/^\s*(?:$|[-*+] |\d+[.)] )/.test(line));
  if (last === undefined || !asks(last)) return undefined;
  const sentences = last
    .replace(/^\s*(?:[-*+>]|#+|\d+[.)]) /, '')
    .replace(/(^|\s)\*\*(\S(?:[^*]*\S)?)\*\*/g, '$1$2')
    .split(/(?<=[.!] )(?=\p{Lu})|(?<=[。！])/u);
  while (sentences.length > 1 && sentences.join('').length > QUESTION_LENGTH) sentences.shift();
  return cleanLine(sentences.join(''));
}

/** A plan's summary: its first line, which is usually a Markdown heading. */
export function summarizePlan(plan: string): string {
  return `Plan: ${firstLine(plan).replace(/^#+ */, '')}`;
}

/** Spells out control, direction and invisible characters, such as ‹U+202E›, and keeps line breaks. */
export function reveal(text: string): string {
  if (PLAIN.test(text)) return text;
  return text.replace(/[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]/gu, (character) => {
    if (character === '\n' || character === ' ') return character;
    if (character === '\t') return '⇥';
    const code = character.codePointAt(0) ?? 0;
    return `‹U+${code.toString(16).toUpperCase().padStart(4, '0')}›`;
  });
}

/** A short, stable digest that is safe in a file name. It tells texts apart, and resists no attacker. */
export function digest(text: string): string {
  let low = 0x811c9dc5;
  let high = 0x01000193;
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    low = Math.imul(low ^ code, 0x01000193);
    high = Math.imul(high ^ code, 0x5bd1e995) ^ (high >>> 15);
  }
  return [low, high].map((half) => (half >>> 0).toString(36).padStart(7, '0')).join('');
}

/** One word for a POSIX shell, whatever it holds. */
export function shellQuote(word: string): string {
  return /^[\w@%+:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** "1 file", "2 files". */
export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/**
 * Gives a function that takes each chunk of a stream and returns the lines that the chunk completes. A line over
 * `maxLength` is dropped, and `onTooLong` is called without waiting for that line to end.
 */
export function createLineSplitter(maxLength: number, onTooLong = () => {}): (chunk: string) => string[] {
  let unfinished = '';
  return (chunk) => {
    const lines = chunk.split('\n');
    lines[0] = unfinished + lines[0];
    if (lines.some(({length}) => length > maxLength)) onTooLong();
    unfinished = (lines.pop() ?? '').slice(0, maxLength + 1);
    return lines.filter(({length}) => length <= maxLength);
  };
}

export function capitalize(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
