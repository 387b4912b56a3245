import {GLYPHS, type SessionState, STATES, nameOf} from '../../core/session.ts';
import {cleanLine} from '../../core/text.ts';
import {DAY_MS, formatAge, formatClock} from '../../core/time.ts';
import type {ReadableLine} from '../../alerts/model/log-lines.ts';
import {KEY_GROUPS} from '../keys.ts';
import {type Model, selectedRequest, selectedRow, selectedSession} from '../model.ts';
import {concatLines} from '../text/line-list.ts';
import {fit, gap, join, type ScreenLine, lineWidth, span} from '../../core/terminal-text/line.ts';
import {indent, paragraph} from '../text/widgets.ts';
import {STATE_ROLES, type ColorRole} from '../../core/terminal-text/theme.ts';
import {type Menu, offersMenu, locationsMenu, questionMenu} from './choices.ts';
import {noteLines, textWidth} from './geometry.ts';
import {requestHeading, cachedRequestLines} from './request.ts';
import {layoutWholeConversation} from './detail.ts';
import {sessionInfo, sessionTitle} from './session.ts';

const MEANINGS: Record<SessionState, string> = {
  approval: 'A permission or a plan waits for you',
  question: 'A question or a form waits for you',
  error: 'An API error or a usage limit ended the turn',
  done: 'The turn finished; • means that you have not seen it',
  working: 'The agent is working on a turn',
  compacting: 'The conversation is being compacted',
  background: 'The agent continues by itself when a task or timer ends',
  idle: 'The agent waits for your next prompt',
  unknown: 'The agent is running, but its state is not known',
};

const LOG_ROLES: Record<ReadableLine['label'], ColorRole> = {
  sent: 'attention',
  'not sent': 'faint',
  cleared: 'faint',
  answered: 'good',
  error: 'danger',
};

/** The part of a page's rule that its title leaves to the dashes and the scroll position. */
const TITLE_MARGIN = 12;

/** A view that fills the screen and scrolls. */
export interface Page extends Menu {
  title: ScreenLine;
  /** Where a request's own text starts, under its heading. */
  textStart?: number;
}

/** True while a conversation fills the screen. */
export function showsWholeConversation(model: Model): boolean {
  return model.view.name === 'open' && !selectedRequest(model);
}

/** All lines of the current view, including those that are scrolled off the screen. */
export function layoutWholePage(model: Model): Page {
  const {view} = model;
  const width = textWidth(model);
  if (view.name === 'help') return {title: [span('Help', 'strong')], lines: helpLines(model, width)};
  if (view.name === 'log') {
    const title = [span('Log', 'strong'), span(' · newest first · `bellboard log --all` has more', 'faint')];
    return {title, lines: logLines(view.entries, model)};
  }

  const [row, session, request] = [selectedRow(model), selectedSession(model), selectedRequest(model)];
  if (view.name === 'requestClosed') {
    const text =
      'The request closed while you typed, so nothing was sent. In any field, ctrl-y brings your text back.';
    return {title: [], lines: paragraph(text, width, 'attention')};
  }
  if (!row) return {title: [], lines: paragraph('No session is selected.', width)};
  const label = session ? nameOf(session) : row.label;
  const name = row.title && !label.includes(row.title) ? [span(label, 'accent', true)] : [];
  const separator = span(' · ', 'faint');
  const nameWidth = name.length > 0 ? lineWidth([...name, separator]) : 0;
  const title = join([name, sessionTitle(row, model, width - nameWidth - TITLE_MARGIN)], separator);
  if (view.name === 'info') return {title, lines: sessionInfo(row, model, width)};
  if (session && view.name === 'picker')
    return {title, ...locationsMenu(session.locationChoices, view.cursor, width)};
  if (!session || !request) return {title, lines: layoutWholeConversation(model, width)};

  const chosen = 'choices' in view && view.choices[view.index];
  if (chosen && request.body.type === 'questions')
    return {title, ...questionMenu(request.body.questions, view.index, chosen, width)};
  const heading = requestHeading(session, request, model.board, width);
  const lines = concatLines([heading, cachedRequestLines(request, model, width)]);
  return view.name === 'always'
    ? {title, ...offersMenu(lines, request, view, width)}
    : {title, lines, textStart: heading.length};
}

/** Text beside a lead-in, or under it when the screen is narrow. */
function hanging(lead: ScreenLine, text: string, width: number): ScreenLine[] {
  const leadWidth = lineWidth(lead);
  if (leadWidth > width / 2) return [lead, ...indent(paragraph(text, width - 2), 2)];
  return paragraph(text, width - leadWidth).map((line, index) => [
    ...(index === 0 ? lead : [gap(leadWidth)]),
    ...line,
  ]);
}

function helpLines(model: Model, width: number): ScreenLine[] {
  const notes = noteLines(model, width);
  const entry = (lead: ScreenLine, text: string) => hanging(fit(lead, 15), text, width);
  return [
    ...(notes.length > 0 ? [...notes, []] : []),
    ...KEY_GROUPS.flatMap(({title, bindings}) => [
      [span(title, 'accent', true)],
      ...bindings.flatMap(({shown, help}) => entry([span(shown, 'strong')], help)),
      [],
    ]),
    [span('States', 'accent', true)],
    ...STATES.flatMap((state) =>
      entry([span(`${GLYPHS[state]} ${state}`, STATE_ROLES[state])], MEANINGS[state]),
    ),
  ];
}

function logLines(entries: ReadableLine[], model: Model): ScreenLine[] {
  const width = textWidth(model);
  if (entries.length === 0) return paragraph('Nothing yet. Alerts and answers are listed here.', width);
  return entries.flatMap(({atMs, label, session, text}) => {
    const ageMs = model.nowMs - atMs;
    const time = ageMs < DAY_MS ? formatClock(atMs) : formatAge(ageMs);
    const lead = [span(time.padEnd(7), 'faint'), span(label.padEnd(10), LOG_ROLES[label])];
    return hanging(lead, cleanLine(session ? `${session}: ${text}` : text, 800), width);
  });
}
