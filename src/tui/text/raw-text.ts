import {reveal} from '../../core/text.ts';
import type {ColorRole} from '../../core/terminal-text/theme.ts';
import {maxWidthOf, widthOf} from '../../core/terminal-text/width.ts';
import type {LineList} from './line-list.ts';
import {gap, type ScreenLine, type Span, span} from '../../core/terminal-text/line.ts';

export interface RawTextStyle {
  /** The prefix of the first line. */
  first?: Span;
  /** The prefix of each later line, so that a real line break differs from a wrapped line. It is as wide as `first`. */
  next?: Span;
  /** One role, or a function that picks each line's role from its first few characters. */
  role?: ColorRole | ((lineStart: string) => ColorRole);
  /** Numbers the lines, in a column of that many digits. */
  numbers?: {from: number; digits: number};
  /** Ranges of the text to highlight, in order of `start`. */
  highlights?: {start: number; end: number}[];
}

/** Where a screen line starts in the text, and which of the text's own lines it belongs to. */
interface Position {
  offset: number;
  lineIndex: number;
  lineOffset: number;
}

const LINE_FEED = 10;
const SPACE = 32;
const TILDE = 126;
const SPELLED_OUT = /(‹U\+[0-9A-F]+›|⇥)/;
/** A character that belongs with the one before it. */
const JOINS_PREVIOUS = /^[\p{M}\p{Emoji_Modifier}]/u;
/** One position is remembered for this many screen lines. */
const STRIDE = 256;

/**
 * Untrusted text, wrapped, with invisible characters spelled out. The text may run to megabytes, so only the lines that
 * are sliced get laid out. Reaching them, or asking for `length`, takes one quick pass that finds where lines break.
 */
export function rawText(text: string, width: number, style: RawTextStyle = {}): LineList {
  const {first = gap(0), numbers, role = 'plain', highlights = []} = style;
  const blank = gap(widthOf(first.text));
  const room = width - blank.text.length - (numbers ? numbers.digits + 1 : 0);
  const checkpoints: Position[] = [];
  const scanned: Position = {offset: 0, lineIndex: 0, lineOffset: 0};
  let count = 0;

  function scanTo(index: number): void {
    while (count <= index && scanned.offset <= text.length) {
      checkpoints.push({...scanned});
      count += advance(text, room, scanned, STRIDE);
    }
  }

  function layOut({offset, lineIndex, lineOffset}: Position): ScreenLine {
    const startsLine = offset === lineOffset;
    const number = startsLine && numbers ? String(numbers.from + lineIndex) : '';
    const lineRole = typeof role === 'string' ? role : role(text.slice(lineOffset, lineOffset + 8));
    return [
      ...(numbers ? [span(`${number.padStart(numbers.digits)} `, 'faint')] : []),
      offset === 0 ? first : (startsLine && style.next) || blank,
      ...styleRange(text, offset, endOfScreenLine(text, offset, room), lineRole, highlights),
    ];
  }

  return {
    get length() {
      scanTo(Infinity);
      return count;
    },
    slice(start, end) {
      scanTo(start);
      const checkpoint = checkpoints[Math.floor(start / STRIDE)];
      if (!checkpoint) return [];
      const position = {...checkpoint};
      const lines: ScreenLine[] = [];
      advance(text, room, position, start % STRIDE);
      while (lines.length < end - start && position.offset <= text.length) {
        lines.push(layOut(position));
        advance(text, room, position, 1);
      }
      return lines;
    },
  };
}

/** Moves `position` on by up to `count` screen lines, and returns by how many it moved. */
function advance(text: string, width: number, position: Position, count: number): number {
  let {offset, lineIndex, lineOffset} = position;
  let moved = 0;
  for (; moved < count && offset <= text.length; moved++) {
    offset = endOfScreenLine(text, offset, width);
    if (offset === text.length || text.charCodeAt(offset) === LINE_FEED) {
      lineOffset = ++offset;
      lineIndex++;
    }
  }
  Object.assign(position, {offset, lineIndex, lineOffset});
  return moved;
}

/** Where the screen line that begins at `start` ends. It holds at least one character, unless the line is empty. */
export function endOfScreenLine(text: string, start: number, width: number): number {
  const {length} = text;
  let room = width;
  for (let index = start; index < length; index++) {
    const unit = text.charCodeAt(index);
    if (unit >= SPACE && unit <= TILDE) {
      if (--room < 0 && index > start) return breakBefore(text, start, index);
    } else {
      if (unit === LINE_FEED) return index;
      const code = unit < 0xd800 ? unit : (text.codePointAt(index) ?? unit);
      room -= maxWidthOf(code);
      if (room < 0 && index > start) return breakBefore(text, start, index);
      if (code > 0xffff) index++;
    }
  }
  return length;
}

/** Where to wrap when the character at `end` does not fit: after a space if one is near, and never before an accent. */
function breakBefore(text: string, start: number, end: number): number {
  const earliest = Math.max((start + end) >> 1, end - 30);
  for (let index = end; index > earliest; index--) if (text.charCodeAt(index - 1) === SPACE) return index;
  if (text.charCodeAt(end) < 0x300 || !JOINS_PREVIOUS.test(text.slice(end, end + 2))) return end;
  const base = end - ((text.codePointAt(end - 2) ?? 0) > 0xffff ? 2 : 1);
  return base > start ? base : end;
}

function styleRange(
  text: string,
  start: number,
  end: number,
  role: ColorRole,
  highlights: NonNullable<RawTextStyle['highlights']>,
): Span[] {
  const spans: Span[] = [];
  let offset = start;
  function addUpTo(to: number, ownRole: ColorRole, bold: boolean): void {
    if (to <= offset) return;
    const parts = reveal(text.slice(offset, to)).split(SPELLED_OUT);
    spans.push(...parts.map((part, index) => span(part, index % 2 === 0 ? ownRole : 'attention', bold)));
    offset = to;
  }
  for (const range of highlights) {
    addUpTo(Math.min(range.start, end), role, false);
    addUpTo(Math.min(range.end, end), 'danger', true);
  }
  addUpTo(end, role, false);
  return spans;
}
