// What the screen shows of a reply: its field, and a line that says what became of it.
import {isUnconfirmed} from '../../approvals/model/reply-status.ts';
import type {Reply} from '../../core/reply.ts';
import {nameOf, type Session} from '../../core/session.ts';
import {clip, fit, lineWidth, type ScreenLine, span} from '../../core/terminal-text/line.ts';
import {cleanLine} from '../../core/text.ts';
import {MINUTE_MS} from '../../core/time.ts';
import {findOpenField} from '../field/current.ts';
import {layoutField} from '../field/layout.ts';
import {type Draft, findDraft} from '../drafts.ts';
import {type Model, selectedSession} from '../model.ts';
import {measureField} from './geometry.ts';

export const ENDED = 'The session ended before it confirmed.';

/** For this long, the refusal of a reply from elsewhere shows whichever row is selected. */
const ANNOUNCED_MS = MINUTE_MS;

/** The reply field with its border, within `measureField`. There are no lines while it is closed. */
export function layoutReplyField(model: Model): ScreenLine[] {
  const [{replyField}, open] = [model, findOpenField(model)];
  if (!replyField || !open) return [];
  const {width} = measureField(model);
  const title = clip(fieldTitle(model, replyField), width - 6);
  const border = (text: string) => span(text, 'accent');
  return [
    [border('╭─ '), ...title, border(` ${'─'.repeat(width - 5 - lineWidth(title))}╮`)],
    ...layoutField(open.field, open.box).map((line) => [
      border('│ '),
      ...fit(line, open.box.width),
      border(' │'),
    ]),
    [border(`╰${'─'.repeat(width - 2)}╯`)],
  ];
}

function fieldTitle({board}: Model, {sessionId, conversationId, name}: Draft): ScreenLine {
  const session = board.sessions.find(({id}) => id === sessionId);
  if (!session) return [span(`${name} has ended`, 'attention')];
  if (session.conversationId !== conversationId)
    return [span(`${name} has started another conversation`, 'attention')];
  const request = session.requests.length > 0 ? ' · this does not answer its request' : '';
  return [span(`Reply to ${name}`), span(request, 'attention')];
}

/** The words for a reply or a stop that is on its way or has arrived. */
export function describeProgress(kind: Reply['kind'], status: Reply['status'], name: string): string {
  if (kind === 'stop') return status === 'delivered' ? `Stopped ${name}.` : `Sending the stop to ${name}…`;
  if (status === 'delivered') return `Reply delivered to ${name}.`;
  return status === 'queued' ? `Reply queued for ${name}.` : `Sending the reply to ${name}…`;
}

/** The words for a reply or a stop that was refused, or that may not have arrived. */
export function describeRefusal(kind: Reply['kind'], reason: string | null, name: string): string {
  const word = isUnconfirmed(reason) || reason === ENDED ? 'unconfirmed' : 'refused';
  return `${kind === 'stop' ? 'Stop for' : 'Reply to'} ${name} ${word}: ${reason ?? 'No reason was given.'}`;
}

/** Whether the user has sent a stop since this refused reply, and so no longer expects it to arrive. */
export function wasCancelled({id, reason}: Reply, {replies}: Session): boolean {
  const later = replies.slice(replies.findIndex((reply) => reply.id === id) + 1);
  return !isUnconfirmed(reason) && later.some(({kind, status}) => kind === 'stop' && status !== 'refused');
}

/** The refusal of a session's last reply, if it came from elsewhere, such as a popup that has closed since. */
function findMissedRefusal({sentReplies, selectedId, nowMs}: Model, session: Session): string | undefined {
  const last = session.replies.findLast(({kind}) => kind === 'text');
  if (last?.status !== 'refused' || sentReplies.some(({id}) => id === last.id)) return undefined;
  const wasPromptedSince = (session.promptedAtMs ?? 0) > (last.refusedAtMs ?? Infinity);
  if (wasPromptedSince || wasCancelled(last, session)) return undefined;
  const isRecent = nowMs - (last.refusedAtMs ?? -Infinity) < ANNOUNCED_MS;
  return isRecent || session.id === selectedId
    ? describeRefusal(last.kind, last.reason, nameOf(session))
    : undefined;
}

/** One line about the selected session's reply or draft. A failure in another session shows until its draft is opened. */
export function replyStatusLine(model: Model): ScreenLine | undefined {
  const session = selectedSession(model);
  if (!session) return undefined;
  const draft = findDraft(model, session);
  if (draft?.problem) return [span(draft.problem, 'attention')];
  // This board knows of its own reply a moment before the session lists it.
  const unlisted = model.sentReplies.filter(
    ({id, sessionId}) => sessionId === session.id && !session.replies.some((reply) => reply.id === id),
  );
  const waiting = [...session.replies, ...unlisted].findLast(
    ({status}) => status === 'sending' || status === 'queued',
  );
  if (waiting) return [span(describeProgress(waiting.kind, waiting.status, nameOf(session)), 'accent')];
  if (draft) return [span(`Draft: ${cleanLine(draft.text)}`, 'faint')];
  const problem = [session, ...model.board.sessions]
    .map((each) => findDraft(model, each)?.problem ?? findMissedRefusal(model, each))
    .find(Boolean);
  return problem ? [span(problem, 'attention')] : undefined;
}
