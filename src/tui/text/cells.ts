/** Latin, Greek and Cyrillic letters and our own glyphs: each is one UTF-16 unit and one cell. */
const NARROW = /^[ -~¡-¬®-˿Α-ΡΣ-ҁ‐-‧‹›←-⇿≈⏎─-◼✓✗]*$/;

let segmenter: Intl.Segmenter | undefined;

/** How many terminal cells a clean text takes. */
export function widthOf(text: string): number {
  if (NARROW.test(text)) return text.length;
  // Loading Unicode's tables takes longer than the whole first frame, which seldom needs them.
  return (require('string-width') as typeof import('string-width')).default(text);
}

/** The text as the characters that a reader sees, none of which may be split. */
export function graphemesOf(text: string): string[] {
  if (NARROW.test(text)) return text.split('');
  segmenter ??= new Intl.Segmenter();
  return Array.from(segmenter.segment(text), ({segment}) => segment);
}

function take(graphemes: string[], width: number): string[] {
  let used = 0;
  const end = graphemes.findIndex((grapheme) => (used += widthOf(grapheme)) > width);
  return end === -1 ? graphemes : graphemes.slice(0, end);
}

/** As much of the text's start as fits. */
export function headOf(text: string, width: number): string {
  // Segmenting takes quadratic time, and no real character needs more units than this for each of its cells.
  return take(graphemesOf(text.slice(0, Math.max(0, width + 2) * 8)), width).join('');
}

/** As much of the text's end as fits. */
export function tailOf(text: string, width: number): string {
  const graphemes = graphemesOf(text.slice(-Math.max(1, width + 2) * 8));
  return take(graphemes.reverse(), width).reverse().join('');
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
