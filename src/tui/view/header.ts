import type {Board} from '../../core/board.ts';
import {needText} from '../../sessions/model/segment.ts';
import {GLYPHS, needsYou, type Session, type SessionState} from '../../core/session.ts';
import {formatAge} from '../../core/time.ts';
import {formatAccount, formatPercent, formatReset, formatUsd, isOldSample} from '../../usage/model/format.ts';
import type {Model} from '../model.ts';
import {clip, gap, join, type ScreenLine, lineWidth, span, spread} from '../../core/terminal-text/line.ts';
import {progressBar, roleForShare} from '../text/widgets.ts';
import {STATE_ROLES} from '../../core/terminal-text/theme.ts';

/** The counts on the left, and mute, presence, limits and cost on the right. A narrow header leaves parts out. */
export function layoutHeader({board, beacon, mode, nowMs}: Model, width: number): ScreenLine {
  const name = [span('bellboard', 'strong'), span(mode === 'demo' ? ' demo' : '', 'asking', true)];
  const [counts, briefCounts] = [stateCounts(board.sessions, true), stateCounts(board.sessions, false)];
  const mute = [span(board.muted ? 'muted' : '', 'attention', true)];
  const indicators = [
    mute,
    [span(board.presence ?? '', board.presence === 'here' ? 'faint' : 'attention')],
    [span(beacon, beacon === 'beacon' ? 'faint' : 'attention')],
  ];
  const [fullLimits, briefLimits] = [limitParts(board, nowMs, true), limitParts(board, nowMs, false)];
  const cost = todayCost(board);

  const terse = [name, ...counts.slice(0, 1), ...briefCounts.slice(1)];
  const lefts = [[name, ...counts], terse];
  const rights = [[...fullLimits, cost], [...briefLimits, cost], briefLimits.slice(0, 1)];
  const variants = [
    ...rights.flatMap((right) => lefts.map((left) => [left, [...indicators, ...right]])),
    ...[...lefts, terse.slice(1), briefCounts].map((left) => [left, [mute]]),
  ];
  for (const sides of variants) {
    const [left = [], right = []] = sides.map((parts) => join(parts, gap(3)));
    if (lineWidth(join([left, right], gap(3))) <= width) return spread(left, right, width);
  }
  return clip(join([mute, ...briefCounts], gap(2)), width);
}

function stateCounts(sessions: Session[], withWords: boolean): ScreenLine[] {
  const counted: [SessionState, (session: Session) => boolean][] = [
    ['approval', needsYou],
    ['done', ({state, unseen}) => state === 'done' && unseen],
    ['working', ({state}) => state === 'working' || state === 'compacting'],
    ['background', ({state}) => state === 'background'],
  ];
  return counted.flatMap(([state, holds]) => {
    const count = sessions.filter(holds).length;
    const words = state === 'approval' ? needText(count) : `${count} ${state}`;
    const text = `${GLYPHS[state]} ${withWords ? words : count}`;
    return count > 0 ? [[span(text, STATE_ROLES[state], state === 'approval')]] : [];
  });
}

function todayCost({usage}: Board): ScreenLine {
  if (usage?.scanned !== undefined)
    return [span(`reading usage ${Math.floor(usage.scanned * 100)}%`, 'faint')];
  if (!usage || usage.todayUsd === null) return [];
  return [span('today ', 'faint'), span(`${formatUsd(usage.todayUsd)}${usage.isPartial ? '+' : ''}`)];
}

/** For each window, the account that is nearest to its limit. The usage view lists all accounts. */
function limitParts({usage}: Board, nowMs: number, withProgressBar: boolean): ScreenLine[] {
  const all = (usage?.limits ?? []).toSorted((a, b) => b.percent - a.percent);
  const isNamed = all.some(({account}) => account !== all[0]?.account);
  const tightest = ['5h', '7d'].flatMap((window) => all.find((limit) => limit.window === window) ?? []);
  return tightest.map((limit, index) => {
    const {window, percent, resetsAtMs, readAtMs} = limit;
    const inFull = withProgressBar && index === 0;
    const parts = [
      span(isNamed ? `${formatAccount(limit)} ${window}` : window, 'faint'),
      inFull ? progressBar(percent / 100) : [],
      span(formatPercent(limit), roleForShare(percent / 100)),
      span(inFull && resetsAtMs !== null ? `↻${formatReset(resetsAtMs, nowMs)}` : '', 'faint'),
      span(isOldSample(limit, nowMs) ? `(${formatAge(nowMs - readAtMs)} ago)` : '', 'faint'),
    ];
    return join(parts, gap(1));
  });
}
