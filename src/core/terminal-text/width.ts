import {reveal} from '../text.ts';

/** Latin, Greek and Cyrillic letters and our own glyphs: each is one UTF-16 unit and one cell. */
const NARROW = /^[ -~¡-¬®-˿Α-ΡΣ-ҁ‐-‧‹›←-⇿≈⏎─-◼✓✗]*$/;

let segmenter: Intl.Segmenter | undefined;

/** Whether each UTF-16 unit of the text is one character that takes one cell. */
export const isNarrow = (text: string): boolean => NARROW.test(text);

/** How many terminal cells a clean text takes. */
export function widthOf(text: string): number {
  if (NARROW.test(text)) return text.length;
  // Loading Unicode's tables takes longer than the whole first frame, which seldom needs them.
  return (require('string-width') as typeof import('string-width')).default(text);
}

/** By code point; 0 where it has not been worked out yet. */
let maxWidths: Uint8Array | undefined;

/**
 * The most cells that a code point takes once `reveal` has been applied. Unlike `widthOf` it is quick enough for
 * megabytes of text. It may count too many, which only wraps a line early.
 */
export function maxWidthOf(code: number): number {
  maxWidths ??= new Uint8Array(0x110000);
  return (maxWidths[code] ||= estimateWidth(code));
}

function estimateWidth(code: number): number {
  const character = String.fromCodePoint(code);
  const shown = reveal(character);
  if (shown !== character) return shown.length;
  // The first wide characters are at U+1100. The second range holds accented Latin and Greek letters.
  return code < 0x1100 || (code >= 0x1e00 && code < 0x2000) || NARROW.test(character) ? 1 : 2;
}

function* segmentsOf(text: string): Generator<string> {
  if (NARROW.test(text)) return yield* text;
  segmenter ??= new Intl.Segmenter();
  for (const {segment} of segmenter.segment(text)) yield segment;
}

/** The text as the characters that a reader sees, none of which may be split. */
export function graphemesOf(text: string): string[] {
  return [...segmentsOf(text)];
}

/** Measuring is slow, and a long text repeats its characters. Only short ones are kept, which bounds the map. */
const graphemeWidths = new Map<string, number>();

function graphemeWidth(grapheme: string): number {
  const width = graphemeWidths.get(grapheme) ?? widthOf(grapheme);
  if (grapheme.length === 1) graphemeWidths.set(grapheme, width);
  return width;
}

function take(graphemes: Iterable<string>, width: number): string[] {
  const taken: string[] = [];
  let room = width;
  for (const grapheme of graphemes) {
    room -= graphemeWidth(grapheme);
    if (room < 0) break;
    taken.push(grapheme);
  }
  return taken;
}

/** No real text needs more UTF-16 units to fill that width. Segmenting all of a long text takes quadratic time. */
const unitsFor = (width: number) => Math.max(1, width + 2) * 8;

/** As much of the text's start as fits. */
export function headOf(text: string, width: number): string {
  const start = text.slice(0, unitsFor(width));
  return NARROW.test(start) ? start.slice(0, Math.max(0, width)) : take(segmentsOf(start), width).join('');
}

/** As much of the text's end as fits. */
function tailOf(text: string, width: number): string {
  return take(graphemesOf(text.slice(-unitsFor(width))).reverse(), width)
    .reverse()
    .join('');
}

/** The text, with an ellipsis for its middle when it is too wide. */
export function clipMiddle(text: string, width: number): string {
  if (widthOf(text) <= width) return text;
  if (width < 1) return '';
  const head = headOf(text, Math.floor(width / 2));
  return `${head}…${tailOf(text, width - 1 - widthOf(head))}`;
}

/** Breaks one line into pieces that fit, after a space where there is one. Joined, they are the line again. */
export function wrap(text: string, width: number): string[] {
  const pieces: string[] = [];
  let rest = text;
  do {
    const head = headOf(rest, Math.max(2, width)) || rest.slice(0, 1);
    const afterSpace = head.lastIndexOf(' ') + 1;
    const end = head.length < rest.length && afterSpace > head.length / 2 ? afterSpace : head.length;
    pieces.push(rest.slice(0, end));
    rest = rest.slice(end);
  } while (rest !== '');
  return pieces;
}
