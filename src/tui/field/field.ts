// A text field's state, and the edits that its keys make.
import {graphemesOf} from '../../core/terminal-text/width.ts';

export interface Field {
  text: string;
  /** An index into `text`. It is never inside a character. */
  cursor: number;
  /** The word or line that was erased last, which Ctrl-Y puts back. */
  erased: string;
}

/** Gives the index in the text that a key moves to, or erases up to. */
type Target = (field: Field) => number;

/** Splitting a long text into characters is slow, and no real character has more UTF-16 units than this. */
const MAX_CHARACTER_LENGTH = 64;

const isInWord = (character: string) => /^[\p{L}\p{N}]/u.test(character);
const isNotSpace = (character: string) => /\S/.test(character);

const previousCharacter: Target = ({text, cursor}) =>
  cursor - (graphemesOf(text.slice(Math.max(0, cursor - MAX_CHARACTER_LENGTH), cursor)).at(-1)?.length ?? 0);

const nextCharacter: Target = ({text, cursor}) =>
  cursor + (graphemesOf(text.slice(cursor, cursor + MAX_CHARACTER_LENGTH))[0]?.length ?? 0);

const lineStart: Target = ({text, cursor}) => text.slice(0, cursor).lastIndexOf('\n') + 1;

const lineEnd: Target = ({text, cursor}) => `${text}\n`.indexOf('\n', cursor);

/** Steps over whatever stands before the next word, and then over that word. */
function pastWord(step: Target, isWordCharacter: (character: string) => boolean): Target {
  return (field) => {
    let {cursor} = field;
    let hasReachedWord = false;
    for (;;) {
      const next = step({...field, cursor});
      const isWord = isWordCharacter(between(field.text, cursor, next));
      if (next === cursor || (hasReachedWord && !isWord)) return cursor;
      hasReachedWord = isWord;
      cursor = next;
    }
  };
}

/** At the end of a line, erasing goes on to the line break, so that repeating the key erases line after line. */
function orLineBreak(target: Target, step: Target): Target {
  return (field) => (target(field) === field.cursor ? step(field) : target(field));
}

function between(text: string, one: number, other: number): string {
  return text.slice(Math.min(one, other), Math.max(one, other));
}

function moveTo(target: Target) {
  return (field: Field): Field => ({...field, cursor: target(field)});
}

function deleteTo(target: Target) {
  return (field: Field): Field => {
    const ends = [field.cursor, target(field)];
    const cursor = Math.min(...ends);
    return {...field, text: field.text.slice(0, cursor) + field.text.slice(Math.max(...ends)), cursor};
  };
}

/** Deletes, and keeps the deleted text for Ctrl-Y. */
function eraseTo(target: Target) {
  return (field: Field): Field => ({
    ...deleteTo(target)(field),
    erased: between(field.text, field.cursor, target(field)) || field.erased,
  });
}

/** Adds text at the cursor. */
export function insertText(field: Field, added: string): Field {
  const {text, cursor} = field;
  return {...field, text: text.slice(0, cursor) + added + text.slice(cursor), cursor: cursor + added.length};
}

/** The edits that the key table can name. They follow readline, where Ctrl-W alone takes punctuation as part of a word. */
export const EDITS = {
  cursorLeft: moveTo(previousCharacter),
  cursorRight: moveTo(nextCharacter),
  wordLeft: moveTo(pastWord(previousCharacter, isInWord)),
  wordRight: moveTo(pastWord(nextCharacter, isInWord)),
  lineStart: moveTo(lineStart),
  lineEnd: moveTo(lineEnd),
  deleteLeft: deleteTo(previousCharacter),
  deleteRight: deleteTo(nextCharacter),
  eraseToSpace: eraseTo(pastWord(previousCharacter, isNotSpace)),
  eraseWordLeft: eraseTo(pastWord(previousCharacter, isInWord)),
  eraseWordRight: eraseTo(pastWord(nextCharacter, isInWord)),
  eraseToLineStart: eraseTo(orLineBreak(lineStart, previousCharacter)),
  eraseToLineEnd: eraseTo(orLineBreak(lineEnd, nextCharacter)),
  restoreErased: (field: Field) => insertText(field, field.erased),
  newLine: (field: Field) => insertText(field, '\n'),
};
