import {roleCode, selectionCode, type Palette, type ColorRole} from './theme.ts';
import {headOf, widthOf} from './width.ts';

/** Clean text in one style. */
export interface Span {
  text: string;
  role: ColorRole;
  bold: boolean;
  /** The text is part of the selection bar. */
  isSelected?: boolean;
}

export type ScreenLine = Span[];

export function span(text: string, role: ColorRole = 'plain', bold = false): Span {
  return {text, role, bold};
}

export function gap(width: number): Span {
  return span(' '.repeat(Math.max(0, width)));
}

/** How many cells a line takes. */
export function lineWidth(line: ScreenLine): number {
  return line.reduce((sum, {text}) => sum + widthOf(text), 0);
}

/** The line, ending in an ellipsis when it is too wide. */
export function clip(line: ScreenLine, width: number): ScreenLine {
  if (lineWidth(line) <= width) return line;
  const kept: ScreenLine = [];
  let room = width - 1;
  for (const piece of width > 0 ? line : []) {
    if (widthOf(piece.text) > room) return [...kept, {...piece, text: `${headOf(piece.text, room)}…`}];
    kept.push(piece);
    room -= widthOf(piece.text);
  }
  return kept;
}

/** The line at exactly that width. */
export function fit(line: ScreenLine, width: number, align: 'left' | 'right' = 'left'): ScreenLine {
  const clipped = clip(line, width);
  const filler = gap(width - lineWidth(clipped));
  return align === 'left' ? [...clipped, filler] : [filler, ...clipped];
}

/** The parts that hold anything, with a separator between them. */
export function join(parts: (ScreenLine | Span)[], separator: Span): ScreenLine {
  const filled = parts.map((part) => [part].flat()).filter((part) => part.some(({text}) => text !== ''));
  return filled.flatMap((part, index) => (index === 0 ? part : [separator, ...part]));
}

/** One part at each end of the line. The left one gives way. */
export function spread(left: ScreenLine, right: ScreenLine, width: number): ScreenLine {
  const rightWidth = lineWidth(right);
  return rightWidth === 0 ? clip(left, width) : [...fit(left, width - rightWidth - 1), gap(1), ...right];
}

/** The line as a terminal takes it. */
export function paint(line: ScreenLine, palette: Palette): string {
  const pieces = line.map(({text, role, bold, isSelected}) => {
    const color = isSelected ? selectionCode(role, palette) : roleCode(role, palette);
    const codes = [color, bold ? roleCode('strong', palette) : ''].filter(Boolean);
    if (codes.length === 0 || text === '') return text;
    return `${codes.map((code) => `\u001B[${code}m`).join('')}${text}\u001B[0m`;
  });
  return pieces.join('').trimEnd();
}
