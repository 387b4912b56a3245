import type {ScreenLine, Span} from '../../core/terminal-text/line.ts';
import {reveal} from '../../core/text.ts';
import {endOfScreenLine} from '../text/raw-text.ts';

/** The invisible characters that belong to an emoji. Spelling them out would put noise into ordinary messages. */
const EMOJI_JOINERS =
  /(?<=\p{Extended_Pictographic}\p{Emoji_Modifier}?)[\uFE0F\u200D]{1,2}|(?<=[\d#*])\uFE0F(?=\u20E3)/gu;

/** Untrusted text with nothing in it that a terminal would act on or hide. It keeps its line breaks. */
export function toVisibleText(text: string): string {
  if (/^[ -~\n]*$/.test(text)) return text;
  const spaced = text
    .replaceAll('\r\n', '\n')
    .replaceAll('\t', '    ')
    .replace(/[\u00A0\u202F\u3000]/g, ' ');
  return reveal(spaced.replace(EMOJI_JOINERS, ''));
}

/** Untrusted spans as lines of at most `width` cells, broken at their line breaks and between words. */
export function wrapSpans(untrusted: Span[], width: number): ScreenLine[] {
  const spans = untrusted.map((piece) => ({...piece, text: toVisibleText(piece.text)}));
  const text = spans.map((piece) => piece.text).join('');
  const lines: ScreenLine[] = [];
  let spanIndex = 0;
  let spanStart = 0;
  for (let start = 0; start <= text.length;) {
    const end = endOfScreenLine(text, start, width);
    const line: ScreenLine = [];
    for (let piece = spans[spanIndex]; piece; piece = spans[++spanIndex]) {
      const part = piece.text.slice(Math.max(0, start - spanStart), Math.max(0, end - spanStart));
      if (part !== '') line.push({...piece, text: part});
      if (spanStart + piece.text.length > end) break;
      spanStart += piece.text.length;
    }
    lines.push(line);
    start = end === text.length || text[end] === '\n' ? end + 1 : end;
  }
  return lines;
}

/** The lines with `first` before the first of them, and `next` before the others. */
export function prefixLines(lines: ScreenLine[], first: Span, next = first): ScreenLine[] {
  return lines.map((line, index) => [index === 0 ? first : next, ...line]);
}
