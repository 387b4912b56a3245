import * as z from 'zod/mini';
import {type Answer, answerFits, answerSchema, type AgentRequest} from '../core/request.ts';
import {log} from '../store/log.ts';
import {type Reader, loadModifiedAt} from '../store/reader.ts';
import {defineRecords} from '../store/records.ts';

/** By request id. The waiting hook or the sidecar delivers the answer, and a cleanup removes it after the request closes. */
export const answers = defineRecords('answers', z.object({answer: answerSchema, from: z.string()}));

/** When each answer on file was given, by request id. */
export function readAnswerTimes(reader: Reader): Map<string, number | undefined> {
  return new Map(answers.keys(reader).map((id) => [id, reader.read(answers.fileOf(id), loadModifiedAt)]));
}

/** `lost`: another answer came first. `refused`: the request cannot take this answer. */
export type AnswerOutcome = 'sent' | 'lost' | 'refused';

/** The one way to answer, for every surface. `from` names the surface in the log, such as "board" or "phone". */
export function sendAnswer(
  label: string,
  request: AgentRequest,
  answer: Answer,
  from: string,
): AnswerOutcome {
  if (request.status === 'sent') return 'lost';
  if (request.status !== 'open' || !answerFits(request, answer)) return 'refused';
  if (!answers.createExclusive(request.id, {answer, from})) return 'lost';
  const decision = answer.decision === 'allow' && answer.offers?.length ? 'always' : answer.decision;
  log('answer', `${decision} for ${request.tool}, from ${from}`, label);
  return 'sent';
}
