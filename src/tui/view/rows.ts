import type {Board} from '../../core/board.ts';
import {GLYPHS, needsYou, type Session} from '../../core/session.ts';
import {formatAge, MINUTE_MS} from '../../core/time.ts';
import {widthOf} from '../text/cells.ts';
import {gap, join, type Line, lineWidth, span} from '../text/line.ts';
import {meter} from '../text/pieces.ts';
import {type Column, shareWidth, tableRow} from '../text/table.ts';
import {STATE_TONES, type Tone} from '../theme.ts';
import {formatTokens, formatUsd} from './figures.ts';
import {shortenLabels} from './labels.ts';
import {riskFlags} from './request.ts';

const SHOUTS_FOR_MS = 10 * MINUTE_MS;
const COST_FROM_WIDTH = 120;
const LABEL_WIDTH = {least: 12, usual: 34};

const COLUMNS: Record<'name' | 'state' | 'age' | 'context' | 'cost' | 'detail', Column> = {
  name: {minWidth: LABEL_WIDTH.usual},
  state: {dropOrder: 4},
  age: {align: 'right', dropOrder: 5},
  context: {dropOrder: 2},
  cost: {align: 'right', dropOrder: 1},
  detail: {minWidth: 26, dropOrder: 3},
};

interface RowOptions {
  width: number;
  nowMs: number;
  settings: Board['settings'];
  selectedId?: string | null;
  /** The rows to draw. Columns are sized for all, so that scrolling does not move them. */
  window?: {top: number; height: number};
}

/** One line for each session. The board's first paint, its later frames and `status` all come from here. */
export function layoutRows(sessions: Session[], options: RowOptions): Line[] {
  const {nowMs, selectedId, window: {top, height} = {top: 0, height: Infinity}} = options;
  const widest = (measure: (session: Session) => number) => Math.max(0, ...sessions.map(measure));
  const digits = widest(({number}) => String(number).length);
  const width = options.width - digits - (selectedId === undefined ? 3 : 5);

  const columns = Object.values(COLUMNS);
  const nameWidth = widest((session) => widthOf(session.label) + lineWidth(tagsOf(session)));
  const natural = [
    Math.min(nameWidth, Math.max(LABEL_WIDTH.usual, Math.floor(width / 3))),
    Math.max(
      'approval'.length,
      widest((session) => stateText(session).length),
    ),
    3,
    widest((session) => lineWidth(contextCell(session))),
    options.width < COST_FROM_WIDTH ? 0 : widest((session) => lineWidth(costCell(session))),
    width,
  ];
  const widths = shareWidth(columns, natural, width);
  const names = nameCells(sessions, widths[0] ?? 0, widths[1] === 0);

  return sessions.slice(top, top + height).map((session, index) => {
    const isSelected = session.id === selectedId;
    const isLoud = shouts(session, nowMs);
    const tone = stateTone(session);
    const {label = '', tags = []} = names[top + index] ?? {};
    const cells = [
      [span(label, isSelected ? 'accent' : 'plain', isSelected || isLoud), ...tags],
      [span(stateText(session), tone, isLoud)],
      [span(formatAge(nowMs - session.sinceMs), needsYou(session) ? 'plain' : 'faint')],
      contextCell(session),
      costCell(session),
      detailCell(session, options.settings),
    ];
    return [
      ...(selectedId === undefined ? [] : [span(isSelected ? '› ' : '  ', 'accent', true)]),
      span(`${String(session.number).padStart(digits)} `, isSelected ? 'plain' : 'faint'),
      span(`${GLYPHS[session.state]} `, tone, isLoud),
      ...tableRow(columns, widths, cells),
    ];
  });
}

/** A seen error, like a need that was ignored for long, stays but stops shouting. */
function shouts(session: Session, nowMs: number): boolean {
  const isFresh = nowMs - session.sinceMs < SHOUTS_FOR_MS;
  return needsYou(session) && isFresh && !session.muted && (session.state !== 'error' || session.unseen);
}

function stateTone({state, unseen}: Session): Tone {
  return state === 'done' && !unseen ? 'faint' : STATE_TONES[state];
}

function isNews({state, unseen}: Session): boolean {
  return unseen && state !== 'approval' && state !== 'question';
}

function stateText(session: Session): string {
  return session.unreachable ? 'unreachable' : `${session.state}${isNews(session) ? ' •' : ''}`;
}

function tagsOf({host, agent, muted}: Session): Line {
  const tags = [host && `@${host}`, agent !== 'claude' && agent, muted && 'muted'];
  return tags.flatMap((tag) => (tag ? [span(` ${tag}`, 'faint')] : []));
}

function nameCells(sessions: Session[], width: number, withDot: boolean): {label: string; tags: Line}[] {
  const cells = sessions.map((session) => {
    const tags = tagsOf(session);
    const tagsFit = width - lineWidth(tags) >= Math.min(widthOf(session.label), 2 * LABEL_WIDTH.least);
    const dot = withDot && isNews(session) ? [span(' •', STATE_TONES[session.state])] : [];
    const kept = [...dot, ...(tagsFit ? tags : [])];
    return {label: session.label, number: session.number, width: width - lineWidth(kept), tags: kept};
  });
  const labels = shortenLabels(cells);
  return cells.map(({tags}, index) => ({label: labels[index] ?? '', tags}));
}

function contextCell({context}: Session): Line {
  if (!context) return [];
  if (context.share === null) return [span(formatTokens(context.tokens).padStart(5), 'faint')];
  return [...meter(context.share), span(` ${Math.round(context.share * 100)}%`.padStart(4), 'faint')];
}

function costCell({costUsd}: Session): Line {
  return costUsd === null ? [] : [span(formatUsd(costUsd), 'faint')];
}

function detailCell(session: Session, settings: Board['settings']): Line {
  const waiting = session.requests.filter(({sent}) => !sent);
  const request = waiting[0] ?? session.requests[0];
  const tool = request ? request.kind === 'permission' && request.tool : session.tool;
  const isQuiet = !needsYou(session) && !session.unseen;
  return join(
    [
      [span(request?.sent ? 'sent' : '', 'good')],
      [span(waiting.length > 1 ? `+${waiting.length - 1}` : '', 'attention', true)],
      [span(request && riskFlags(request, settings).length > 0 ? '!' : '', 'danger', true)],
      [span(tool || '', 'faint')],
      [span(request?.summary || session.detail || session.waitingFor || '', isQuiet ? 'faint' : 'plain')],
    ],
    gap(1),
  );
}
