import {diffTexts, toDiffParts} from '../../approvals/model/diff.ts';
import {isRemark} from '../../approvals/model/flags.ts';
import {
  type DiffPart,
  fieldsToShow,
  type Question,
  type AgentRequest,
  type RequestBody,
} from '../../core/request.ts';
import type {RiskMatch} from '../../approvals/model/risks.ts';
import {countLineBreaks, reveal} from '../../core/text.ts';
import {widthOf} from '../../core/terminal-text/width.ts';
import type {ConversationLayout} from '../model.ts';
import {concatLines, type LineList} from '../text/line-list.ts';
import {gap, span} from '../../core/terminal-text/line.ts';
import {rawText} from '../text/raw-text.ts';
import type {ColorRole} from '../../core/terminal-text/theme.ts';

const DIFF_ROLES: Record<string, ColorRole> = {'+': 'good', '-': 'danger', '@': 'accent'};
const SEPARATOR = [[span('┄┄┄', 'faint')]];

/** Markdown is laid out all at once, so a longer plan is shown as plain text, which is laid out a page at a time. */
const MAX_MARKDOWN_LENGTH = 20_000;

/** All that a request holds, with nothing cut: its warnings, its body, its other fields and its notes. */
export function requestLines(
  request: AgentRequest,
  width: number,
  risks: RiskMatch[] = [],
  layoutMarkdown?: ConversationLayout['layoutMarkdown'],
): LineList {
  const {body, context} = request;
  const warnings = (context?.warnings ?? []).map(({text}) =>
    rawText(text, width, {first: span('! ', 'attention', true), role: 'attention'}),
  );
  const plan =
    body.type === 'plan' && body.plan.length <= MAX_MARKDOWN_LENGTH
      ? layoutMarkdown?.(body.plan, width)
      : undefined;
  const content =
    (plan && [plan]) ??
    context?.files?.flatMap(({title, diff}) => fileLines(title, diff, width)) ??
    bodyLines('path' in body ? {...body, path: context?.path ?? body.path} : body, width, risks);
  // What the agent says about its command comes last, where it cannot push anything else off the screen.
  const sorted = fieldsToShow(request).toSorted(
    (a, b) => Number(isRemark(body, a)) - Number(isRemark(body, b)),
  );
  const rest = sorted.flatMap((field) => fieldLines(field, width, isRemark(body, field) ? 'faint' : 'plain'));
  const notes = (context?.notes ?? []).map((note) => rawText(note, width, {role: 'accent'}));
  return concatLines([...warnings, ...content, ...rest, ...notes]);
}

function fieldLines(
  {name, value}: AgentRequest['fields'][number],
  width: number,
  role: ColorRole,
): LineList[] {
  const label = `${reveal(name.slice(0, width)).replaceAll('\n', '‹U+000A›')}: `;
  return name.length < width && widthOf(label) <= width / 2
    ? [rawText(value, width, {first: span(label, 'faint'), role})]
    : [rawText(`${name}:`, width, {role: 'faint'}), rawText(value, width, {first: gap(2), role})];
}

function bodyLines(body: RequestBody, width: number, risks: RiskMatch[]): LineList[] {
  switch (body.type) {
    case 'command':
      return [commandLines(body.command, width, risks)];
    case 'edit': {
      const diff = body.edits.flatMap(({before, after}, index): DiffPart[] => [
        ...(index > 0 ? [{sign: '…', line: null, text: ''} as const] : []),
        ...diffTexts(before, after),
      ]);
      return fileLines(body.path, diff, width);
    }
    case 'file':
      return body.content === ''
        ? [...fileLines(body.path, [], width), [[span('(empty)', 'faint')]]]
        : fileLines(body.path, toDiffParts('+', body.content, 1), width);
    case 'patch':
      return [rawText(body.patch, width, {role: patchRole})];
    case 'plan':
      return [rawText(body.plan, width, {role: (line) => (/^#+ /.test(line) ? 'strong' : 'plain')})];
    case 'questions':
      return body.questions.flatMap((question) => questionLines(question, width));
    case 'input':
    case 'hidden':
      return [];
  }
}

/** The heading names the lines that raise a flag, so a flagged command of several lines is numbered. */
function commandLines(command: string, width: number, risks: RiskMatch[]): LineList {
  const isNumbered = risks.length > 0 && command.includes('\n');
  return rawText(command, width, {
    first: span('$ ', 'faint'),
    next: span('> ', 'faint'),
    role: 'strong',
    numbers: isNumbered ? {from: 1, digits: digitsFor(1, command)} : undefined,
    highlights: risks.toSorted((a, b) => a.start - b.start),
  });
}

/** How many digits the number of the text's last line has. Counting the lines of megabytes would take too long. */
function digitsFor(firstLine: number, text: string): number {
  return String(firstLine + (text.length > 1_000_000 ? text.length : countLineBreaks(text))).length;
}

function patchRole(line: string): ColorRole {
  return /^(?:\*\*\*|\+\+\+|---) /.test(line) ? 'strong' : (DIFF_ROLES[line.charAt(0)] ?? 'plain');
}

function fileLines(title: string, diff: DiffPart[], width: number): LineList[] {
  const digits = diff.reduce(
    (most, {line, text}) => Math.max(most, line === null ? 0 : digitsFor(line, text)),
    0,
  );
  const parts = diff.map(({sign, line, text}) => {
    if (sign === '…')
      return text === '' ? SEPARATOR : rawText(text, width, {first: span('┄┄┄ ', 'faint'), role: 'faint'});
    const role = DIFF_ROLES[sign] ?? 'plain';
    const gutter = span(`${sign} `, role);
    const numbers = line === null ? undefined : {from: line, digits};
    return rawText(text, width, {first: gutter, next: gutter, role, numbers});
  });
  return [rawText(title, width, {role: 'strong'}), ...parts];
}

function questionLines({text, options}: Question, width: number): LineList[] {
  return [
    rawText(text, width, {role: 'strong'}),
    ...options.map(({label}) => rawText(label, width, {first: span('  · ', 'faint')})),
  ];
}
