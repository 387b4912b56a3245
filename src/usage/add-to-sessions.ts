import {createCopier} from '../store/memo.ts';
import type {ReadContext} from '../store/reader.ts';
import {type PullRequest, type Session, isLocal} from '../core/session.ts';
import {estimateContextShare, reportedContexts} from './contexts.ts';
import {startOfDay} from './model/period.ts';
import {baseModel, modelWithWindow} from './model/models.ts';
import type {UsageSummary} from '../core/board.ts';
import {readLimits} from './limits/accounts.ts';
import {scanProgress, type ScanSummary, scanSummaries} from './scan/records.ts';

const copyWith = createCopier();

/** Adds the cost, the context's share and the status line's pull request to each local session, and builds the header's summary. */
export function addUsage(
  sessions: Session[],
  readContext: ReadContext,
): {sessions: Session[]; usage: UsageSummary | null} {
  if (readContext.statesOnly) return {sessions, usage: null};
  const {reader} = readContext;
  const summary = scanSummaries.read(reader);
  const reportedIds = new Set(reportedContexts.keys(reader));

  function withUsage(session: Session): Session {
    const {conversationId: id, context, model} = session;
    if (!isLocal(session) || id === null) return session;
    const costUsd = summary?.sessionUsd[id] ?? null;
    const reported = reportedIds.has(id) ? reportedContexts.read(id, reader) : undefined;
    const pullRequest = choosePullRequest(session.pullRequest, reported?.pullRequest);
    if (!context || context.share !== null) return copyWith(session, {costUsd, pullRequest});
    const share = estimateContextShare(
      context.tokens,
      reported?.model === baseModel(model ?? '') ? reported : undefined,
      summary?.compactsAt[modelWithWindow(model ?? '')],
    );
    return copyWith(session, {costUsd, pullRequest, context: copyWith(context, {share})});
  }

  return {sessions: sessions.map(withUsage), usage: summarise(summary, readContext)};
}

/** The status line knows the review's state, but it may not have run since the pull request was merged. */
function choosePullRequest(own: PullRequest | null, reported: PullRequest | undefined): PullRequest | null {
  return own?.state === 'merged' && own.number === reported?.number ? own : (reported ?? own);
}

function summarise(summary: ScanSummary | undefined, {reader, nowMs}: ReadContext): UsageSummary {
  const progress = scanProgress.read(reader);
  const isScanning = progress && reader.liveness(progress.scanner) === 'alive';
  const today = summary?.today.fromMs === startOfDay(nowMs) ? summary.today : undefined;
  reader.wakeAt(startOfDay(nowMs, 1));
  return {
    todayUsd: today?.usd ?? null,
    ...(today?.isPartial && {isPartial: true}),
    ...(isScanning && {scanned: progress.share}),
    limits: readLimits(nowMs, summary?.estimates ?? [], reader),
  };
}
