import type {TerminalLocation} from '../../core/terminal-location.ts';
import type {Question, AgentRequest} from '../../core/request.ts';
import {cleanLine} from '../../core/text.ts';
import type {QuestionChoices} from '../model.ts';
import {concatLines, type LineList} from '../text/line-list.ts';
import {gap, span} from '../../core/terminal-text/line.ts';
import {paragraph} from '../text/widgets.ts';
import {rawText} from '../text/raw-text.ts';

/** `focus` is the range of lines that the cursor is on. */
export interface Menu {
  lines: LineList;
  focus?: {start: number; end: number};
}

interface Choice {
  label: string;
  description?: string;
  /** Undefined where only one can be chosen. */
  ticked?: boolean;
}

function menu(lead: LineList[], choices: Choice[], cursor: number, width: number): Menu {
  const parts = [...lead];
  let focus: Menu['focus'];
  for (const [index, {label, description, ticked}] of choices.entries()) {
    const isCurrent = index === cursor;
    const box = ticked === undefined ? '' : ticked ? '[x] ' : '[ ] ';
    const role = isCurrent ? 'accent' : 'plain';
    const first = span(`${isCurrent ? '›' : ' '} ${index + 1} ${box}`, role, isCurrent);
    const start = isCurrent ? concatLines(parts).length : 0;
    parts.push(rawText(label, width, {first, role}));
    if (description) parts.push(rawText(description, width, {first: gap(first.text.length), role: 'faint'}));
    if (isCurrent) focus = {start, end: concatLines(parts).length};
  }
  return {lines: concatLines(parts), focus};
}

/** What "always" would grant, part by part, under the request itself. */
export function offersMenu(
  requestText: LineList,
  {kind, offers}: AgentRequest,
  state: Omit<QuestionChoices, 'text'>,
  width: number,
): Menu {
  const prompt = kind === 'plan' ? 'Approve this plan, and continue in:' : 'Allow this, and from now on:';
  const lead = [requestText, [[]], paragraph(prompt, width, 'attention')];
  const choices = offers.map(({text}, index) => ({label: text, ticked: state.picked.includes(index)}));
  return menu(lead, choices, state.cursor, width);
}

/** One question, with its options and room for an answer of the user's own. */
export function questionMenu(
  questions: Question[],
  index: number,
  chosen: QuestionChoices,
  width: number,
): Menu {
  const {text = '', header = '', options = [], multiple = false, isChoiceOnly} = questions[index] ?? {};
  const details = [questions.length > 1 && `Question ${index + 1} of ${questions.length}`, cleanLine(header)];
  const lead = [
    paragraph(details.filter(Boolean).join(' · '), width, 'asking'),
    rawText(text, width, {role: 'strong'}),
    [[]],
  ];
  const choices = options.map((option, at) => ({
    ...option,
    ticked: multiple ? chosen.picked.includes(at) : undefined,
  }));
  const ownAnswer = {
    label: chosen.text || 'Type something else…',
    ticked: multiple ? chosen.text !== '' : undefined,
  };
  return menu(lead, isChoiceOnly ? choices : [...choices, ownAnswer], chosen.cursor, width);
}

/** The terminals that a session may be in. */
export function locationsMenu(locations: TerminalLocation[], cursor: number, width: number): Menu {
  const lead = [paragraph('Which terminal is this session in? Your choice is remembered.', width), [[]]];
  const choices = locations.map(({name, pid}) => ({label: `${name ?? 'terminal'}, pid ${pid}`}));
  return menu(lead, choices, cursor, width);
}
