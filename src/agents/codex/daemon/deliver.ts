import {type Answer, answerFits, type Request} from '../../../core/request.ts';
import {approvalsAreOn} from '../../../core/settings/approvals.ts';
import {answers} from '../../../store/answers.ts';
import {directReader} from '../../../store/reader.ts';
import type {Look} from '../../agent.ts';
import {assess} from '../observe.ts';
import type {Ask} from '../records.ts';
import {findFamilies} from '../threads.ts';
import type {Connection} from './connection.ts';
import {Refusal} from './rpc.ts';

/** Gives the function that takes new answers to the threads of one connection. */
export function createCourier({threads, guard}: Connection): (look: Look) => void {
  let handled = new Set<string>();

  function deliver(id: string, answer: Answer, look: Look): void {
    for (const [threadId, thread] of threads) {
      const request = thread.snapshot()?.requests.find((handed) => handed.request.id === id)?.request;
      if (request?.status === 'open' && answerFits(request, answer)) guard(thread.answer(request, answer));
      if (!id.startsWith(threadId)) continue;

      const family = findFamilies(look).families.find((candidate) => candidate.id === threadId);
      const ask = family && assess(family, look).asks.open.find((open) => open.request.id === id);
      if (ask?.kind !== 'later' || !answerFits(ask.request, answer)) continue;
      const turnId = thread.snapshot()?.status === 'active' ? ask.turnId : undefined;
      const text = replyText(ask, answer);
      // The turn may end just as the reply sets out.
      const retry = (error: unknown) =>
        turnId && error instanceof Refusal ? thread.say(text) : Promise.reject(error);
      guard(thread.say(text, turnId).catch(retry));
    }
  }

  return (look) => {
    const waiting = answers.readAll(look.reader);
    const isAllowed = approvalsAreOn(look.settings);
    const fresh = [...waiting].filter(([id]) => isAllowed && !handled.has(id));
    handled = new Set(waiting.keys());
    for (const [id, {answer}] of fresh) deliver(id, answer, {...look, reader: directReader});
  };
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

const questionsOf = ({body}: Request) => (body.type === 'questions' ? body.questions : []);
