import type {Board} from '../../core/board.ts';
import {GLYPHS, type Session, nameOf} from '../../core/session.ts';
import {widthOf} from '../../core/terminal-text/width.ts';
import {clip, type ScreenLine, lineWidth, span} from '../../core/terminal-text/line.ts';
import {type Column, shareWidth, tableRow} from '../text/table.ts';
import {shortenLabels} from './labels.ts';
import {
  ageCell,
  contextCell,
  costCell,
  detailCell,
  inStateColor,
  isUrgent,
  stateText,
  unseenMark,
} from './row-cells.ts';

/** Up to this width a label is whole, whatever column has to go for it. */
const LABEL_WIDTH = 34;
/** What a session asks is worth more than its context meter. */
const DETAIL_WIDTH = 28;
const TITLE_WIDTH = 32;
const BRANCH_FROM_WIDTH = 96;

interface RowOptions {
  width: number;
  nowMs: number;
  settings: Board['settings'];
  /** Left out, the rows have no room for a cursor. */
  selectedId?: string | null;
  /** The rows to draw. Columns are sized for all, so that scrolling does not move them. */
  window?: {top: number; height: number};
}

/** The columns between the name and the detail. Each appears only on a screen of `fromWidth` or more. */
const COLUMNS: (Column & {
  fromWidth?: number;
  width?: number;
  cell: (session: Session, nowMs: number) => ScreenLine;
})[] = [
  {dropOrder: 6, cell: (session, nowMs) => [inStateColor(stateText(session).padEnd(8), session, nowMs)]},
  {dropOrder: 7, align: 'right', width: 3, cell: ageCell},
  {dropOrder: 4, align: 'right', fromWidth: 76, cell: contextCell},
  {dropOrder: 3, align: 'right', fromWidth: 116, cell: costCell},
  {dropOrder: 1, fromWidth: 176, cell: ({model}) => [span(model ?? '', 'faint')]},
  {dropOrder: 2, fromWidth: 146, cell: ({title}) => clip([span(title ?? '')], TITLE_WIDTH)},
];

/** One line for each session. The board's first paint, its later frames and `status` all come from here. */
export function layoutRows(sessions: Session[], options: RowOptions): ScreenLine[] {
  const {nowMs, selectedId, window: {top, height} = {top: 0, height: Infinity}} = options;
  const digits = String(Math.max(0, ...sessions.map(({number}) => number))).length;
  const formatTags = createTagger(sessions);
  const {columns, widths} = planColumns(
    sessions,
    formatTags,
    options,
    options.width - digits - (selectedId === undefined ? 3 : 5),
  );
  const [nameWidth = 0, stateWidth] = widths;
  const names = fitNames(sessions, nameWidth, stateWidth === 0);

  return sessions.slice(top, top + height).map((session, index) => {
    const isSelected = session.id === selectedId;
    const [label = '', host = ''] = (names[top + index] ?? '').split(/(?= @\S+$)/);
    const name = [
      span(label, isSelected ? 'accent' : 'plain', isSelected || isUrgent(session, nowMs)),
      span(host, 'faint'),
      inStateColor(stateWidth === 0 ? unseenMark(session) : '', session, nowMs),
    ];
    const cells = [
      withTags(name, session, formatTags(session), nameWidth),
      ...COLUMNS.map(({cell}) => cell(session, nowMs)),
      detailCell(session, options.settings),
    ];
    return [
      span(selectedId === undefined ? '' : isSelected ? '› ' : '  ', 'accent', true),
      span(`${String(session.number).padStart(digits)} `, isSelected ? 'plain' : 'faint'),
      inStateColor(`${GLYPHS[session.state]} `, session, nowMs),
      ...tableRow(columns, widths, cells),
    ];
  });
}

function planColumns(sessions: Session[], formatTags: Tagger, options: RowOptions, width: number) {
  const widest = (measure: (session: Session) => number) => Math.max(0, ...sessions.map(measure));
  const bareWidth = widest((session) => widthOf(nameOf(session) + formatTags(session)));
  const fullWidth = widest((session) =>
    widthOf(nameOf(session) + branchSuffix(session) + formatTags(session)),
  );
  const columns: Column[] = [
    {minWidth: Math.min(bareWidth, LABEL_WIDTH)},
    ...COLUMNS,
    {
      dropOrder: 5,
      minWidth: options.width < 76 ? 14 : Math.max(DETAIL_WIDTH, Math.floor(options.width / 3) - 7),
    },
  ];
  const natural = [
    Math.min(
      options.width < BRANCH_FROM_WIDTH ? bareWidth : fullWidth,
      Math.max(LABEL_WIDTH, Math.floor(width / 3)),
    ),
    ...COLUMNS.map(({fromWidth = 0, width: fixed, cell}) =>
      options.width < fromWidth ? 0 : (fixed ?? widest((session) => lineWidth(cell(session, options.nowMs)))),
    ),
    width,
  ];
  const widths = shareWidth(columns, natural, width);
  // Alone, the name takes what is left, which has to hold the unseen mark too.
  if (widths[1] === 0) widths[0] = width - (widths[2] ? widths[2] + 2 : 0);
  return {columns, widths};
}

function fitNames(sessions: Session[], width: number, withMark: boolean): string[] {
  return shortenLabels(
    sessions.map((session) => ({
      label: nameOf(session),
      number: session.number,
      width: width - (withMark ? unseenMark(session).length : 0),
    })),
  );
}

/** The name, and as many of the branch, the agent and the mute as fit after it. */
function withTags(name: ScreenLine, session: Session, tags: string, width: number): ScreenLine {
  const room = width - lineWidth(name);
  const branchRoom = room - widthOf(tags);
  const branch = [span(branchSuffix(session), 'faint')];
  const showsBranch = branchRoom >= Math.min(12, lineWidth(branch));
  return [
    ...name,
    ...(showsBranch ? clip(branch, branchRoom) : []),
    span(branchRoom >= 0 ? tags : '', 'faint'),
  ];
}

function branchSuffix({branch, label}: Session): string {
  return branch && branch !== 'main' && branch !== 'master' && !label.includes(branch) ? ` · ${branch}` : '';
}

type Tagger = (session: Session) => string;

/** The commonest agent goes unnamed, so a list with only one names none. */
function createTagger(sessions: Session[]): Tagger {
  const count = (name: string) => sessions.filter(({agent}) => agent === name).length;
  const agents = [...new Set(sessions.map(({agent}) => agent))].sort();
  const [commonest] = agents.sort((a, b) => count(b) - count(a));
  return (session) => `${session.agent === commonest ? '' : `  ${session.agent}`}${muteTag(session)}`;
}

/** Unmuting does not lift a project's `quiet`, so that is the one to name when both hold. */
function muteTag({muted, quiet}: Session): string {
  if (quiet) return '  muted by project';
  return muted ? '  muted' : '';
}
