import {type Answer, answerFits, type AgentRequest} from '../../../core/request.ts';
import {approvalsAreOn} from '../../../approvals/settings.ts';
import {answers} from '../../../approvals/answers.ts';
import {log, logErrors} from '../../../store/log.ts';
import {directReader, type ReadContext} from '../../../store/reader.ts';
import {assess} from '../state/session.ts';
import type {Ask} from '../state/records.ts';
import {findFamilies} from '../state/threads.ts';
import type {Connection} from './connection.ts';
import {Refusal} from './rpc.ts';
import type {WatchedThread} from './watched-thread.ts';

/**
 * Gives the function that takes new answers to a daemon's threads. It tries each answer once, whichever connection
 * it is given, so that an answer that ends one connection cannot end the next.
 */
export function createAnswerForwarder(): (connection: Connection, look: ReadContext) => void {
  const tried = new Set<string>();

  return ({threads, guard}, look) => {
    const waiting = answers.readAll(look.reader);
    for (const id of tried) if (!waiting.has(id)) tried.delete(id);
    if (!approvalsAreOn(look.settings)) return;
    for (const [id, {answer}] of waiting) {
      for (const [threadId, thread] of threads) {
        const delivery = !tried.has(id) && deliver(threadId, thread, id, answer, look);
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
  look: ReadContext,
): Promise<void> | undefined {
  const snapshot = thread.snapshot();
  const request = snapshot?.requests.find((handed) => handed.request.id === id)?.request;
  if (request?.status === 'open' && answerFits(request, answer)) return thread.answer(request, answer);
  if (!snapshot || !id.startsWith(threadId) || snapshot.repliedIds?.includes(id)) return undefined;

  const direct = {...look, reader: directReader};
  const family = findFamilies(direct).families.find((candidate) => candidate.id === threadId);
  const ask = family && assess(family, direct).asks.open.find((open) => open.request.id === id);
  if (ask?.kind !== 'later' || !answerFits(ask.request, answer)) return undefined;
  return thread.reply(id, replyText(ask, answer), ask.turnId);
}

/** A refusal says nothing against the connection. Without its answer, the request is open again. */
function dropRefused(id: string, error: unknown): void {
  if (!(error instanceof Refusal)) throw error;
  logErrors('Codex link', () => answers.remove(id));
  // Codex's own reason is left out, since it may quote the conversation.
  log('answer', 'Codex refused a reply, so its question is open again.');
}

/** The message by which Codex's own terminal answers a question that let the turn go on. */
function replyText({callId, request}: Ask, answer: Answer): string {
  const replies = questionsOf(request).map(({text}, index) => ({
    answer:
      answer.decision === 'reply'
        ? (answer.replies[index] ?? []).join(', ')
        : (answer.decision === 'deny' && answer.message) || 'I would rather not answer this.',
    question: text,
    questionItemId: JSON.stringify(['request_user_input_async', callId, index]),
  }));
  return `<send_user_message_question_reply>\n${JSON.stringify(replies)}\n</send_user_message_question_reply>`;
}

const questionsOf = ({body}: AgentRequest) => (body.type === 'questions' ? body.questions : []);
