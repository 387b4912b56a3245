import {type Key, useInput} from 'ink';
import {type ReactElement, useEffect, useState} from 'react';
import type {Board} from '../../core/board.ts';
import {needsYou, isLocal} from '../../core/session.ts';
import {formatDay, startOfDay} from '../../usage/model/period.ts';
import {Lines} from '../lines.tsx';
import type {Model} from '../model.ts';
import {indent, paragraph} from '../text/widgets.ts';
import {span} from '../../core/terminal-text/line.ts';
import {INSET} from '../view/geometry.ts';
import {browse, START} from './browse.ts';
import {type Body, bodyOf, layoutUsage, reachOf} from './frame.ts';
import {spanText} from './report-lines.ts';
import {useReport} from './use-report.ts';

export interface UsageViewProps {
  width: number;
  height: number;
  board: Board;
  message: Model['message'];
  /** The session that Enter jumps to, as `onSelect` last reported it. */
  sessionId: string | null;
  onSelect: (sessionId: string | null) => void;
}

/** The whole screen behind `u`. It keeps its own page and cursor, and gets the keys that the board passes on. */
export function UsageView({
  width: fullWidth,
  height,
  board,
  message,
  sessionId,
  onSelect,
}: UsageViewProps): ReactElement {
  const width = fullWidth - 2;
  const [state, setState] = useState(START);
  const to = dayBefore(state.daysBack);
  const from = state.days === Infinity ? undefined : dayBefore(state.daysBack + state.days - 1);
  const {report, problem} =
    useReport(from ? `--from ${from} --to ${to}` : '--all', board.usage?.todayUsd) ?? {};

  const live = new Map(board.sessions.filter(isLocal).map((each) => [each.conversationId ?? '', each]));
  const labels = new Map([...live].map(([id, {label}]) => [id, label]));
  const body = report
    ? bodyOf(state.page, {...report, limits: board.usage?.limits ?? []}, width, labels)
    : waitingBody(problem, board.usage?.scanned, width - INSET);
  const selected = state.page === 'sessions' ? live.get(report?.sessions[state.row]?.id ?? '-') : undefined;

  const selectedId = selected?.id ?? null;
  useEffect(() => {
    if (selectedId !== sessionId) onSelect(selectedId);
  }, [selectedId, sessionId, onSelect]);

  useInput((input, key) => {
    const {lastRow, pageRows} = reachOf(state, body, height);
    for (const name of namesOf(input, key)) setState((current) => browse(current, name, lastRow, pageRows));
  });

  const dates = spanText({from: from ?? report?.from ?? to, to});
  const needCount = board.sessions.filter(needsYou).length;
  const frame = {width, height, dates, canJump: selected !== undefined, needCount};
  const notice = message ? paragraph(message.text, width, message.tone).slice(0, 2) : [];
  const lines = [...layoutUsage(state, body, frame).slice(0, height - notice.length), ...notice];
  return <Lines lines={indent(lines, 1)} />;
}

function dayBefore(days: number): string {
  return formatDay(startOfDay(Date.now(), -days));
}

function waitingBody(problem: string | undefined, scanned: number | undefined, width: number): Body {
  if (problem) return {heading: [], rows: paragraph(problem, width, 'danger')};
  const progress = scanned === undefined ? '' : `${Math.floor(scanned * 100)}%`;
  return {heading: [], rows: [[span('Reading transcripts… ', 'faint'), span(progress)]]};
}

/** Letters that are typed in quick succession arrive as one input. */
function namesOf(input: string, key: Key): string[] {
  const named = {
    'shift-tab': key.tab && key.shift,
    tab: key.tab,
    left: key.leftArrow,
    right: key.rightArrow,
    up: key.upArrow,
    down: key.downArrow,
    'page-up': key.pageUp,
    'page-down': key.pageDown,
  };
  const name = Object.entries(named).find(([, isPressed]) => isPressed)?.[0];
  return name ? [name] : input.split('').map((letter) => (letter === '\t' ? 'tab' : letter));
}
