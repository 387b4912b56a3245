import {diffLines} from 'diff';
import type {Question, Request, RequestBody} from '../../core/request.ts';
import {reveal} from '../../core/text.ts';
import {widthOf, wrap} from '../text/cells.ts';
import {gap, type Line, type Span, span} from '../text/line.ts';
import type {Tone} from '../theme.ts';

/** Past this many changed lines a diff gets slow, so all the old text is shown, and then all the new. */
const MAX_DIFF_EDITS = 400;
const SPELLED_OUT = /(‹U\+[0-9A-F]+›|⇥)/;
const DIFF_TONES: Record<string, Tone> = {'+': 'good', '-': 'danger', '@': 'accent'};

/** All that a request holds, line by line and with nothing cut. Lazy, since a file may run to megabytes. */
export function* requestLines({body, fields}: Request, width: number): Generator<Line> {
  yield* bodyLines(body, width);
  // What the agent says about its command comes last, where it cannot push anything else off the screen.
  for (const {name, value} of fields.toSorted(
    (a, b) => Number(isRemark(body, a)) - Number(isRemark(body, b)),
  )) {
    const label = `${reveal(name).replaceAll('\n', '‹U+000A›')}: `;
    const tone = isRemark(body, {name}) ? 'faint' : 'plain';
    if (widthOf(label) <= width / 2) {
      yield* rawLines(value, width, {first: span(label, 'faint'), tone});
    } else {
      yield* rawLines(`${name}:`, width, {tone: 'faint'});
      yield* rawLines(value, width, {first: gap(2), tone});
    }
  }
}

/** True for a field that changes nothing about what runs. */
export function isRemark(body: RequestBody, {name}: {name: string}): boolean {
  return body.type === 'command' && name === 'description';
}

function* bodyLines(body: RequestBody, width: number): Generator<Line> {
  switch (body.type) {
    case 'command':
      return yield* rawLines(body.command, width, {
        first: span('$ ', 'faint'),
        next: span('> ', 'faint'),
        tone: 'strong',
      });
    case 'edit':
      yield* rawLines(body.path, width, {tone: 'strong'});
      for (const [index, {before, after}] of body.edits.entries()) {
        if (index > 0) yield [span('┄┄┄', 'faint')];
        yield* editLines(before, after, width);
      }
      return;
    case 'file':
      yield* rawLines(body.path, width, {tone: 'strong'});
      return yield* body.content === ''
        ? [[span('(empty)', 'faint')]]
        : signedLines('+', body.content, width);
    case 'patch':
      for (const line of linesOf(body.patch)) yield* rawLines(line, width, {tone: patchTone(line)});
      return;
    case 'plan':
      for (const line of linesOf(body.plan))
        yield* rawLines(line, width, {tone: /^#+ /.test(line) ? 'strong' : 'plain'});
      return;
    case 'questions':
      for (const question of body.questions) yield* questionLines(question, width);
      return;
    case 'input':
    case 'hidden':
  }
}

function patchTone(line: string): Tone {
  return /^(?:\*\*\*|\+\+\+|---) /.test(line) ? 'strong' : (DIFF_TONES[line.charAt(0)] ?? 'plain');
}

function* editLines(before: string, after: string, width: number): Generator<Line> {
  // Without a final line break, an unchanged last line would count as changed when lines are added after it.
  const ending = before.endsWith('\n') && after.endsWith('\n') ? '' : '\n';
  const [old, next] = [before && before + ending, after && after + ending];
  const changes = diffLines(old, next, {maxEditLength: MAX_DIFF_EDITS}) ?? [
    {value: old, added: false, removed: true},
    {value: next, added: true, removed: false},
  ];
  for (const {value, added, removed} of changes) {
    if (value !== '') yield* signedLines(added ? '+' : removed ? '-' : ' ', value, width);
  }
}

function signedLines(sign: string, text: string, width: number): Generator<Line> {
  const tone = DIFF_TONES[sign] ?? 'plain';
  const gutter = span(`${sign} `, tone);
  return rawLines(text.replace(/\n$/, ''), width, {first: gutter, next: gutter, tone});
}

function* questionLines({text, options}: Question, width: number): Generator<Line> {
  yield* rawLines(text, width, {tone: 'strong'});
  for (const {label} of options) yield* rawLines(label, width, {first: span('  · ', 'faint')});
}

function* linesOf(text: string): Generator<string> {
  for (let start = 0; start <= text.length;) {
    const found = text.indexOf('\n', start);
    const end = found === -1 ? text.length : found;
    yield text.slice(start, end);
    start = end + 1;
  }
}

/**
 * Raw text, revealed and wrapped. `first` stands before its first line and `next` before each later one,
 * so that a real line break differs from a wrapped line.
 */
export function* rawLines(
  text: string,
  width: number,
  {first = gap(0), next, tone = 'plain'}: {first?: Span; next?: Span; tone?: Tone},
): Generator<Line> {
  const blank = gap(widthOf(first.text));
  let gutter = first;
  for (const line of linesOf(text)) {
    for (const piece of wrap(reveal(line), width - blank.text.length)) {
      const parts = piece.split(SPELLED_OUT);
      yield [gutter, ...parts.map((part, index) => span(part, index % 2 === 0 ? tone : 'attention'))];
      gutter = blank;
    }
    gutter = next ?? blank;
  }
}
