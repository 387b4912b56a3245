import type {Board} from '../../core/board.ts';
import {needText} from '../../core/segment.ts';
import {GLYPHS, needsYou, type Session, type State} from '../../core/session.ts';
import {DAY_MS, formatAge, formatClock} from '../../core/time.ts';
import type {Limit} from '../../core/usage/summary.ts';
import type {Model} from '../model.ts';
import {clip, gap, join, type Line, lineWidth, span, spread} from '../text/line.ts';
import {meter, toneOfShare} from '../text/pieces.ts';
import {STATE_TONES} from '../theme.ts';
import {formatUsd} from './figures.ts';

/** The counts, and on the right mute, presence, limits and cost. It says less as it narrows. */
export function layoutHeader({board, beacon, mode, nowMs}: Model, width: number): Line {
  const name = [span('bellboard', 'strong'), span(mode === 'demo' ? ' demo' : '', 'asking', true)];
  const [counts, briefCounts] = [countsOf(board.sessions, true), countsOf(board.sessions, false)];
  const marks = [
    [span(board.muted ? 'muted' : '', 'attention', true)],
    [span(board.presence ?? '', board.presence === 'here' ? 'faint' : 'attention')],
    [span(beacon, beacon === 'beacon' ? 'faint' : 'attention')],
  ];
  const limits = tightestLimits(board);
  const fullLimits = limits.map((limit, index) => limitLine(limit, nowMs, index === 0));
  const briefLimits = limits.map((limit) => limitLine(limit, nowMs, false));
  const todayUsd = board.usage?.todayUsd ?? null;
  const cost = todayUsd === null ? [] : [span('today ', 'faint'), span(formatUsd(todayUsd))];

  const terse = [name, ...counts.slice(0, 1), ...briefCounts.slice(1)];
  const variants: [Line[], Line[]][] = [
    [
      [name, ...counts],
      [...marks, ...fullLimits, cost],
    ],
    [
      [name, ...counts],
      [...marks, ...briefLimits, cost],
    ],
    [terse, [...marks, ...briefLimits, cost]],
    [terse, [...marks, ...briefLimits.slice(0, 1)]],
    [terse, marks.slice(0, 1)],
    [terse.slice(1), marks.slice(0, 1)],
    [briefCounts, marks.slice(0, 1)],
  ];
  for (const sides of variants) {
    const [left = [], right = []] = sides.map((parts) => join(parts, gap(3)));
    if (lineWidth(left) + (right.length > 0 ? 3 : 0) + lineWidth(right) <= width)
      return spread(left, right, width);
  }
  return clip(join([...marks.slice(0, 1), ...briefCounts], gap(2)), width);
}

function countsOf(sessions: Session[], withWords: boolean): Line[] {
  const counted: [State, (session: Session) => boolean][] = [
    ['approval', needsYou],
    ['done', ({state, unseen}) => state === 'done' && unseen],
    ['working', ({state}) => state === 'working' || state === 'compacting'],
    ['background', ({state}) => state === 'background'],
  ];
  return counted.flatMap(([state, holds]) => {
    const count = sessions.filter(holds).length;
    const words = state === 'approval' ? needText(count) : `${count} ${state}`;
    const text = `${GLYPHS[state]} ${withWords ? words : count}`;
    return count > 0 ? [[span(text, STATE_TONES[state], state === 'approval')]] : [];
  });
}

/** Of each window, the account that is nearest to its limit. The usage view lists them all. */
function tightestLimits({usage}: Board): Limit[] {
  const fullestFirst = (usage?.limits ?? []).toSorted((a, b) => b.percent - a.percent);
  return ['5h', '7d'].flatMap((window) => fullestFirst.find((limit) => limit.window === window) ?? []);
}

function limitLine(
  {agent, window, percent, estimated, resetsAtMs}: Limit,
  nowMs: number,
  inFull: boolean,
): Line {
  const name = [span(agent === 'claude' ? window : `${agent} ${window}`, 'faint')];
  const figure = [span(`${estimated ? '≈' : ''}${Math.round(percent)}%`, toneOfShare(percent / 100))];
  if (!inFull) return join([name, figure], gap(1));
  const reset =
    resetsAtMs && (resetsAtMs - nowMs < DAY_MS ? formatClock(resetsAtMs) : formatAge(resetsAtMs - nowMs));
  return join([name, meter(percent / 100), figure, reset ? [span(`↻${reset}`, 'faint')] : []], gap(1));
}
