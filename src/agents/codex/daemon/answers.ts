import {type Answer, answerFits} from '../../../core/request.ts';
import {approvalsAreOn} from '../../../approvals/settings.ts';
import {answers} from '../../../approvals/answers.ts';
import {log, logErrors} from '../../../store/log.ts';
import {directReader, type ReadContext} from '../../../store/reader.ts';
import {inspectThread} from '../state/session.ts';
import type {PendingRequest} from '../state/records.ts';
import {findThreadTrees} from '../state/threads.ts';
import type {DaemonConnection} from './connection.ts';
import {RpcRefusal} from './rpc.ts';
import type {WatchedThread} from './watched-thread.ts';

/**
 * Returns a function that forwards new answers to a daemon's threads. Each answer is tried only once, even across
 * connections, so that an answer that breaks one connection cannot break the next.
 */
export function createAnswerForwarder(): (connection: DaemonConnection, context: ReadContext) => void {
  const tried = new Set<string>();

  return ({threads, guard}, context) => {
    const waiting = answers.readAll(context.reader);
    for (const id of tried) if (!waiting.has(id)) tried.delete(id);
    if (!approvalsAreOn(context.settings)) return;
    for (const [id, {answer}] of waiting) {
      for (const [threadId, thread] of threads) {
        const delivery = !tried.has(id) && deliver(threadId, thread, id, answer, context);
        if (!delivery) continue;
        tried.add(id);
        guard(delivery.catch((error: unknown) => dropRefused(id, error)));
      }
    }
  };
}

/** Undefined when the thread has no open request that this answer fits. */
function deliver(
  threadId: string,
  thread: WatchedThread,
  id: string,
  answer: Answer,
  context: ReadContext,
): Promise<void> | undefined {
  const snapshot = thread.snapshot();
  const request = snapshot?.requests.find((entry) => entry.request.id === id)?.request;
  if (request?.status === 'open' && answerFits(request, answer)) return thread.answer(request, answer);
  if (!snapshot || !id.startsWith(threadId) || snapshot.repliedIds?.includes(id)) return undefined;

  const direct = {...context, reader: directReader};
  const tree = findThreadTrees(direct).trees.find((candidate) => candidate.id === threadId);
  const pending = tree && inspectThread(tree, direct).requests.open.find((open) => open.request.id === id);
  if (pending?.kind !== 'later' || !answerFits(pending.request, answer)) return undefined;
  return thread.reply(id, replyText(pending, answer), pending.turnId);
}

/** A refused reply does not end the connection. Removing the answer opens the request again. */
function dropRefused(id: string, error: unknown): void {
  if (!(error instanceof RpcRefusal)) throw error;
  logErrors('Codex connection', () => answers.remove(id));
  // Codex's own reason is left out, since it may quote the conversation.
  log('answer', 'Codex refused a reply, so its question is open again.');
}

/** The message that Codex's own terminal sends to answer an async question. */
function replyText({callId, request}: PendingRequest, answer: Answer): string {
  const questions = request.body.type === 'questions' ? request.body.questions : [];
  const replies = questions.map(({text}, index) => ({
    answer:
      answer.decision === 'reply'
        ? (answer.replies[index] ?? []).join(', ')
        : (answer.decision === 'deny' && answer.message) || 'I would rather not answer this.',
    question: text,
    questionItemId: JSON.stringify(['request_user_input_async', callId, index]),
  }));
  return `<send_user_message_question_reply>\n${JSON.stringify(replies)}\n</send_user_message_question_reply>`;
}
