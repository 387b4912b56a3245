import {type ScreenLine, span} from '../../core/terminal-text/line.ts';
import {graphemesOf, headOf, widthOf, wrap} from '../../core/terminal-text/width.ts';
import {countLineBreaks} from '../../core/text.ts';
import type {Field} from './field.ts';

/** The room that a field is drawn in. */
export interface FieldBox {
  /** Stands before the first line on screen. The other lines are indented as far. */
  prompt: string;
  width: number;
  maxLines: number;
}

/** One line of the wrapped text, and the index at which it starts. */
interface WrappedLine {
  start: number;
  text: string;
}

let lastWrapped: {key: string; text: string; lines: WrappedLine[]} | undefined;

/** The result is remembered, since one frame asks for it several times. */
function wrapField({text, cursor}: Field, {prompt, width, maxLines}: FieldBox): WrappedLine[] {
  const lines: WrappedLine[] = [];
  const cursorParagraph = countLineBreaks(text, cursor);
  const key = [prompt, width, maxLines, cursorParagraph].join(':');
  if (lastWrapped?.key === key && lastWrapped.text === text) return lastWrapped.lines;
  let start = 0;
  // A tab is drawn as one cell, and the cell after a full line is kept for the cursor.
  for (const [index, paragraph] of text.replaceAll('\t', '⇥').split('\n').entries()) {
    // Wrapping all of a long paste would slow down every key, and these paragraphs cannot be on screen.
    const isFar = Math.abs(index - cursorParagraph) > Math.max(1, maxLines);
    for (const piece of isFar ? [paragraph] : wrap(paragraph, width - widthOf(prompt) - 1)) {
      lines.push({start, text: piece});
      start += piece.length;
    }
    start++;
  }
  lastWrapped = {key, text, lines};
  return lines;
}

function findCursorLine(lines: WrappedLine[], cursor: number): number {
  return lines.findLastIndex(({start}) => start <= cursor);
}

/** The field's lines with its cursor. Of a longer text, it shows the lines around the cursor, and marks that there are more. */
export function layoutField(field: Field, box: FieldBox): ScreenLine[] {
  const lines = wrapField(field, box);
  const cursorLine = findCursorLine(lines, field.cursor);
  const count = Math.max(1, box.maxLines);
  const first = Math.max(0, Math.min(cursorLine - Math.floor(count / 2), lines.length - count));

  function lead(index: number): ScreenLine {
    const hasMoreBelow = index === first + count - 1 && index < lines.length - 1;
    const arrow = index === first && first > 0 ? '↑' : hasMoreBelow ? '↓' : '';
    const start = index === first ? box.prompt : ' '.repeat(box.prompt.length);
    return [span(arrow ? start.slice(0, -1) : start, 'accent', true), span(arrow, 'faint')];
  }

  return lines.slice(first, first + count).map(({start, text}, offset) => {
    const index = first + offset;
    return [
      ...lead(index),
      ...(index === cursorLine ? withCursor(text, field.cursor - start) : [span(text)]),
    ];
  });
}

function withCursor(text: string, index: number): ScreenLine {
  const [under] = graphemesOf(text.slice(index));
  if (under === undefined) return [span(text), span('█')];
  return [span(text.slice(0, index)), span(under, 'cursor'), span(text.slice(index + under.length))];
}

/** Moves the cursor to the same column of the line above or below, as the lines are wrapped on screen. */
export function moveByLine(field: Field, direction: 1 | -1, box: FieldBox): Field {
  const lines = wrapField(field, box);
  const index = findCursorLine(lines, field.cursor);
  const [from, to] = [lines[index], lines[index + direction]];
  if (!from || !to) return {...field, cursor: direction === 1 ? field.text.length : 0};
  const head = headOf(to.text, widthOf(from.text.slice(0, field.cursor - from.start)));
  // The end of a line that was wrapped is also the start of the next one, where the cursor would be drawn.
  const isWrapPoint = lines[index + direction + 1]?.start === to.start + head.length;
  return {...field, cursor: to.start + (isWrapPoint ? graphemesOf(head).slice(0, -1).join('') : head).length};
}
