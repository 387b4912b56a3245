// Takes the replies and stops for a plugin's sessions, and writes their receipts.
import {MOVED_ON, NEW_TURN, NO_TURN, STOPPED} from '../../../approvals/model/reply-status.ts';
import {listWaitingReplies, takeReply, type WaitingReply, writeReceipt} from '../../../approvals/replies.ts';
import {whyRepliesAreOff} from '../../../approvals/settings.ts';
import {messageOf} from '../../../core/errors.ts';
import {isInTurn} from '../../../core/session.ts';
import type {Settings} from '../../../core/settings.ts';
import type {PluginActions, Refusal} from './actions.ts';
import {guard, isBellboardInstalled} from './guard.ts';
import {type SessionReport, toSessionId} from './report.ts';

interface QueuedReply extends Pick<WaitingReply, 'id' | 'conversationId'> {
  key: string;
  text: string;
}

const isBusy = (report: SessionReport) => isInTurn(report) || report.requests.length > 0;

/** Whether a turn or a compaction was cut off between these two reports. */
export function wasStopped(previous: SessionReport, {state, sinceMs, turn, events}: SessionReport): boolean {
  // A subagent that outlives Esc keeps the row in `background`.
  const hasNoResult = state === 'idle' || (state === 'background' && turn?.prompted === false);
  if (previous.state !== 'compacting') return previous.state === 'working' && hasNoResult;
  const hasCompacted = events.some(({kind, atMs}) => kind === 'compactEnd' && atMs >= previous.sinceMs);
  const showsEarlierResult = !isInTurn({state}) && sinceMs < previous.sinceMs;
  return !hasCompacted && (hasNoResult || showsEarlierResult);
}

/** A reply to a busy session waits here and not in the agent's own queue, from which it could not be taken back. */
export function createReplyDeliverer(
  agent: string,
  reports: Map<string, SessionReport>,
  actions: PluginActions,
  getSettings: () => Settings,
) {
  let queue: QueuedReply[] = [];
  /** The keys of the sessions to which a reply is being handed. */
  const sending = new Set<string>();

  function finish(id: string, refusal: Refusal): void {
    if (isBellboardInstalled()) writeReceipt(id, refusal ? 'refused' : 'delivered', refusal);
  }

  async function deliver(id: string, act: () => Refusal | Promise<Refusal>): Promise<void> {
    try {
      finish(id, await act());
    } catch (error) {
      finish(id, `The agent refused it: ${messageOf(error)}`);
    }
  }

  /** Refuses the queued replies of one session, or of all. */
  function cancel(reason: string, key?: string): void {
    const cancelled = queue.filter((reply) => key === undefined || reply.key === key);
    queue = queue.filter((reply) => !cancelled.includes(reply));
    for (const {id} of cancelled) finish(id, reason);
  }

  function findRefusal({content, sentAtMs}: WaitingReply, report: SessionReport): Refusal {
    const whyOff = whyRepliesAreOff(getSettings());
    if (whyOff) return whyOff;
    // A stop is meant for the turn that the user saw, and so is a reply that names an episode.
    const isForOneTurn = content.kind === 'stop' || content.episode !== undefined;
    if (isForOneTurn && (report.promptedAtMs ?? 0) > sentAtMs) return NEW_TURN;
    if (content.kind === 'text') return report.whyNoReply;
    return report.whyNoStop ?? (isBusy(report) ? null : NO_TURN);
  }

  function take(reply: WaitingReply, report: SessionReport): void {
    if (!takeReply(reply, report.conversationId)) return;
    const {id, conversationId, content} = reply;
    const refusal = findRefusal(reply, report);
    if (refusal) return finish(id, refusal);
    if (content.kind === 'stop') {
      cancel(STOPPED, report.key);
      return guard(deliver)(id, () => actions.stop(report));
    }
    queue.push({id, conversationId, key: report.key, text: content.text});
    sendQueued();
    if (queue.some((queued) => queued.id === id)) writeReceipt(id, 'queued');
  }

  /** Hands each session that is free its oldest reply. */
  function sendQueued(): void {
    if (queue.length === 0) return;
    const whyOff = isBellboardInstalled() ? whyRepliesAreOff(getSettings()) : 'bellboard is not installed.';
    if (whyOff) return cancel(whyOff);
    for (const reply of queue) {
      const report = reports.get(reply.key);
      const isSameConversation = report?.conversationId === reply.conversationId;
      if (isSameConversation && (isBusy(report) || report.whyNoReply || sending.has(reply.key))) continue;
      queue = queue.filter((other) => other !== reply);
      if (isSameConversation) send(reply, report);
      else finish(reply.id, MOVED_ON);
    }
  }

  const send = guard(async ({id, key, text}: QueuedReply, report: SessionReport) => {
    sending.add(key);
    await deliver(id, () => actions.reply(report, text)).finally(() => sending.delete(key));
    sendQueued();
  });

  function takeWaiting(): void {
    for (const reply of listWaitingReplies()) {
      const report = [...reports.values()].find((each) => toSessionId(agent, each) === reply.sessionId);
      if (report?.isAttended) take(reply, report);
    }
  }

  return {takeWaiting, sendQueued, cancel};
}
