import * as z from 'zod/mini';
import type {Notice} from '../../core/alert.ts';
import {nameOf} from '../../core/session.ts';
import type {Board, RateLimit} from '../../core/board.ts';
import {digest} from '../../core/text.ts';
import {formatAccount, formatPercent, formatReset, formatTokens} from './format.ts';
import {haveSameReset, limitSampleSchema} from './limit-samples.ts';

const NEARLY_FULL_SHARE = 0.9;
/** Only a compaction or a new conversation brings a context back under this. */
const REARM_SHARE = 0.6;
const WINDOW_NAMES = {'5h': '5-hour limit', '7d': 'weekly limit'};

const limitStateSchema = z.object({
  /** The account and the window, such as "claude-work: the weekly limit". */
  name: z.string(),
  ...limitSampleSchema.shape,
});

/** What has been alerted, so that nothing is alerted twice, even by another sidecar. */
export const noticeStateSchema = z.object({
  /** The sessions whose context is nearly full. */
  full: z.array(z.string()),
  /** By account and window: the highest figure since its reset. */
  limits: z.record(z.string(), limitStateSchema),
});

export type NoticeState = z.infer<typeof noticeStateSchema>;
type LimitState = z.infer<typeof limitStateSchema>;

/** The notices to send for `board`, and the state to pass in next time. */
export function planUsageNotices(
  state: NoticeState,
  board: Board,
  nowMs: number,
): {notices: Notice[]; state: NoticeState} {
  const context = planContextNotices(state.full, board);
  const limits = planLimitNotices(state.limits, board, nowMs);
  return {notices: [...context.notices, ...limits.notices], state: {full: context.full, limits: limits.seen}};
}

function planContextNotices(wereFull: string[], {sessions, settings}: Board) {
  const notices: Notice[] = [];
  const full: string[] = [];
  for (const session of settings.usage.contextAlert ? sessions : []) {
    const {id, context} = session;
    if (wereFull.includes(id)) {
      if ((context?.share ?? 1) >= REARM_SHARE) full.push(id);
    } else if (context?.share && context.share >= NEARLY_FULL_SHARE) {
      full.push(id);
      notices.push({
        key: `context-${digest(`${id} ${context.tokens}`)}`,
        title: `${nameOf(session)} is close to compaction`,
        body: `Its context is at ${Math.round(context.share * 100)}%, ${formatTokens(context.tokens)} tokens.`,
        session,
      });
    }
  }
  return {notices, full: full.sort()};
}

function planLimitNotices(before: NoticeState['limits'], {usage, settings}: Board, nowMs: number) {
  const {everyPercent, runningOut, comingBack} = settings.usage.limitAlerts;
  const notices: Notice[] = [];
  const seen: NoticeState['limits'] = {};
  function notify({name, readAtMs}: LimitState, event: string, detail: string): void {
    // Even a terse push shows the title, so only the body names the account.
    const title = `The ${name.slice(name.lastIndexOf(': the ') + ': the '.length)} ${event}`;
    const body = `${name} ${event}. ${detail}`.trim();
    notices.push({key: `limit-${digest(`${name} ${event} ${readAtMs}`)}`, title, body, session: null});
  }

  for (const limit of everyPercent > 0 || runningOut || comingBack ? (usage?.limits ?? []) : []) {
    const {account, window, percent, readAtMs, resetsAtMs} = limit;
    const key = `${account} ${window}`;
    const now = {name: `${formatAccount(limit)}: the ${WINDOW_NAMES[window]}`, percent, readAtMs, resetsAtMs};
    const last = before[key];
    // When a sample corrects an estimate downwards, the same threshold must not alert again.
    const keepsPeak =
      last && percent <= last.percent && percent >= last.percent / 2 && isSameWindow(last, limit);
    seen[key] = keepsPeak ? last : now;
    const resets = resetsAtMs === null ? '' : `It resets at ${formatReset(resetsAtMs, nowMs)}.`;
    const from = last && isSameWindow(last, limit) ? last.percent : 0;
    if (runningOut && percent >= 100 && from < 100) notify(now, 'is used up', resets);
    else if (last && everyPercent > 0 && Math.floor(percent / everyPercent) > Math.floor(from / everyPercent))
      notify(now, `is at ${formatPercent(limit)}`, resets);
  }
  for (const [key, last] of Object.entries(comingBack ? before : {})) {
    if (last.percent >= 100 && (seen[key]?.percent ?? 0) < 100) notify(last, 'has reset', 'You can go on.');
  }
  return {notices, seen};
}

function isSameWindow(last: LimitState, limit: RateLimit): boolean {
  return last.resetsAtMs === limit.resetsAtMs || haveSameReset(last, limit);
}
