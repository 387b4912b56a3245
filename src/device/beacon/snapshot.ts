import type {Board, RateLimit} from '../../core/board.ts';
import {nameOf, needsYou, type Session} from '../../core/session.ts';
import {digest} from '../../core/text.ts';
import {MINUTE_MS, SECOND_MS} from '../../core/time.ts';
import {beaconLabels, toAscii} from './labels.ts';

const MAX_ROWS = 6;
const FLASH_MS = 2 * MINUTE_MS;
const HELD_MS = 10 * MINUTE_MS;
const BACKGROUND_WARNING_MS = 5 * MINUTE_MS;
const LIMIT_FRESH_MS = 5 * MINUTE_MS;

/** The firmware's names for a row's state. A waiting session goes through the first three as it ages. */
type RowState = 'need' | 'held' | 'wait' | 'err' | 'look' | 'work' | 'idle' | 'start';

/** These go first, in this order, so that no busy session pushes a waiting one off the screen. */
const URGENT: RowState[] = ['need', 'held', 'err', 'wait'];

type Row = ReturnType<typeof toRow>;

function toRow(session: Session, isMuted: boolean, nowMs: number) {
  const ageMs = nowMs - session.sinceMs;
  const row = (state: RowState, shownMs = ageMs) => ({session, state, ageMs: shownMs});
  function waiting(waitedMs: number) {
    const state = waitedMs < FLASH_MS && !isMuted ? 'need' : 'held';
    return row(waitedMs < HELD_MS ? state : 'wait', waitedMs);
  }
  switch (session.state) {
    case 'approval':
    case 'question':
      return waiting(ageMs);
    case 'background':
      return session.unseen && ageMs >= BACKGROUND_WARNING_MS
        ? waiting(ageMs - BACKGROUND_WARNING_MS)
        : row('look');
    case 'error':
      return row(needsYou(session) ? 'err' : 'idle');
    case 'working':
    case 'compacting':
      return row('work');
    case 'done':
    case 'idle':
      return row('idle');
    case 'unknown':
      return row('start');
  }
}

const rank = ({state}: Row) => (URGENT.includes(state) ? URGENT.indexOf(state) : URGENT.length);

/** The firmware clamps nothing, and reads a fraction in a whole-number field as missing. */
const whole = (value: number, max: number) => Math.min(max, Math.max(0, Math.floor(value)));

/** "claude-opus-4-5-20251101" becomes "opus4.5". */
function shortModel(model: string): string {
  return toAscii(model)
    .replace(/^claude-|-\d{8}|\[.*/gi, '')
    .replace(/(?<=\d)-(?=\d)/g, '.')
    .replace(/[- ]/g, '')
    .slice(0, 8);
}

/** The screen has room for one account, so it shows the one that is nearest to its limit. */
function fullest(limits: RateLimit[], window: RateLimit['window'], nowMs: number): number | undefined {
  const fresh = limits.filter((limit) => limit.window === window && nowMs - limit.readAtMs < LIMIT_FRESH_MS);
  return fresh.length > 0 ? whole(Math.max(...fresh.map(({percent}) => percent)), 100) : undefined;
}

/** The line that draws this board on the beacon: printable ASCII, within the firmware's 1024 bytes. */
export function snapshotLine({sessions, muted, usage}: Board, nowMs: number): string {
  const rows = sessions
    .map((session) => toRow(session, muted || session.muted || session.quiet, nowMs))
    .sort((a, b) => rank(a) - rank(b))
    .slice(0, MAX_ROWS);
  const labels = beaconLabels(rows.map(({session}) => ({label: nameOf(session), number: session.number})));
  const [h5, d7] = (['5h', '7d'] as const).map((window) => fullest(usage?.limits ?? [], window, nowMs));
  const usd = usage?.todayUsd ?? undefined;
  return JSON.stringify({
    t: 'snap',
    v: 1,
    n: whole(sessions.length, 99),
    sel: rows.length > 0 ? 0 : -1,
    cost: usd === undefined ? undefined : whole(Math.round(usd * 100), 999_999) / 100,
    rl: h5 === undefined && d7 === undefined ? undefined : {h5, d7},
    s: rows.map(({session: {id, context, model}, state, ageMs}, index) => ({
      id: digest(id).slice(-8),
      l: labels[index],
      st: state,
      age: whole(ageMs / SECOND_MS, 3_599_999),
      ctx: typeof context?.share === 'number' ? whole(Math.round(context.share * 100), 100) : undefined,
      m: model ? shortModel(model) : undefined,
    })),
  });
}
