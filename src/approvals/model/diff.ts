import {diffLines} from 'diff';
import type {DiffPart} from '../../core/request.ts';
import {countLineBreaks} from '../../core/text.ts';

/** Past these limits a comparison gets slow, so all the old text is shown as removed, and all the new as added. */
type DiffLimits = Record<'maxLength' | 'maxLines' | 'maxChangedLines', number>;

/** The board compares pieces of text while it draws. Whole files are compared once, when their request opens. */
const WHILE_DRAWING: DiffLimits = {maxLength: 200_000, maxLines: 2000, maxChangedLines: 400};
const ONCE: DiffLimits = {maxLength: 8_000_000, maxLines: 40_000, maxChangedLines: 1500};
/** How many unchanged lines are shown on each side of a change. */
const SURROUNDING_LINES = 3;

/** Two pieces of text compared line by line, with nothing left out and no line numbers. */
export function diffTexts(before: string, after: string): DiffPart[] {
  // Without a final line break, an unchanged last line would count as changed when lines are added after it.
  const ending = before.endsWith('\n') && after.endsWith('\n') ? '' : '\n';
  return compare(before && before + ending, after && after + ending, WHILE_DRAWING);
}

/** Two versions of a whole file compared, with line numbers and a few unchanged lines around each change. */
export function diffFiles(before: string, after: string): DiffPart[] {
  if (before === after) return [{sign: '…', line: null, text: 'The content does not change.'}];
  const [from, to] = [detectLineEnding(before), detectLineEnding(after)];
  if (from === 'mixed' || to === 'mixed' || (from !== 'CRLF' && to !== 'CRLF'))
    return diffExactly(before, after);
  // Otherwise every line would end in a spelled-out carriage return, and might count as changed.
  const diff = diffExactly(before.replaceAll('\r\n', '\n'), after.replaceAll('\r\n', '\n'));
  if (from === to || to === 'none') return diff;
  const text = `Line endings change${from === 'none' ? '' : ` from ${from}`} to ${to}.`;
  return [{sign: '…', line: null, text}, ...diff];
}

function detectLineEnding(text: string): 'LF' | 'CRLF' | 'mixed' | 'none' {
  if (!text.includes('\r\n')) return text.includes('\n') ? 'LF' : 'none';
  return /(?<!\r)\n/.test(text) ? 'mixed' : 'CRLF';
}

function diffExactly(before: string, after: string): DiffPart[] {
  const head = commonLinesAtStart(before, after);
  const tail = commonLinesAtEnd(before.slice(head), after.slice(head));
  const parts = [
    ...toDiffParts(' ', before.slice(0, head)),
    ...compare(before.slice(head, before.length - tail), after.slice(head, after.length - tail), ONCE),
    ...toDiffParts(' ', before.slice(before.length - tail)),
  ];
  let [oldLine, newLine] = [1, 1];
  return parts.flatMap(({sign, text}, index) => {
    const [line, count] = [sign === '-' ? oldLine : newLine, countLineBreaks(text) + 1];
    if (sign !== '+') oldLine += count;
    if (sign !== '-') newLine += count;
    return sign === ' ' ? shorten(text, line, index > 0, index < parts.length - 1) : [{sign, line, text}];
  });
}

/** Text that is all removed, all added or all unchanged, as a diff. */
export function toDiffParts(sign: DiffPart['sign'], text: string, line: number | null = null): DiffPart[] {
  return text === '' ? [] : [{sign, line, text: text.endsWith('\n') ? text.slice(0, -1) : text}];
}

function compare(before: string, after: string, limits: DiffLimits): DiffPart[] {
  const isSmall =
    before.length + after.length <= limits.maxLength &&
    countLineBreaks(before) + countLineBreaks(after) <= limits.maxLines;
  const changes = isSmall ? diffLines(before, after, {maxEditLength: limits.maxChangedLines}) : undefined;
  if (!changes) return [...toDiffParts('-', before), ...toDiffParts('+', after)];
  return changes.flatMap(({value, added, removed}) => toDiffParts(added ? '+' : removed ? '-' : ' ', value));
}

/** The length of the whole lines with which both texts start. */
function commonLinesAtStart(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a.charCodeAt(length) === b.charCodeAt(length)) length++;
  return length === 0 ? 0 : a.lastIndexOf('\n', length - 1) + 1;
}

/** The length of the whole lines with which both texts end. */
function commonLinesAtEnd(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a.charCodeAt(a.length - length - 1) === b.charCodeAt(b.length - length - 1))
    length++;
  if ([a, b].every((text) => length === text.length || text[text.length - length - 1] === '\n'))
    return length;
  const lineBreak = a.indexOf('\n', a.length - length);
  return lineBreak === -1 ? 0 : a.length - lineBreak - 1;
}

/** Keeps only those unchanged lines that are near the change before them or the change after them. */
function shorten(text: string, line: number, followsChange: boolean, precedesChange: boolean): DiffPart[] {
  const lines = text.split('\n');
  const [atStart, atEnd] = [followsChange ? SURROUNDING_LINES : 0, precedesChange ? SURROUNDING_LINES : 0];
  const range = (start: number, end: number): DiffPart[] =>
    end > start ? [{sign: ' ', line: line + start, text: lines.slice(start, end).join('\n')}] : [];
  if (lines.length <= atStart + atEnd) return range(0, lines.length);
  const gap: DiffPart[] = followsChange && precedesChange ? [{sign: '…', line: null, text: ''}] : [];
  return [...range(0, atStart), ...gap, ...range(lines.length - atEnd, lines.length)];
}
