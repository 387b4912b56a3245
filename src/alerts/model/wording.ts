import {describePrompt} from '../../core/alert.ts';
import type {Session, SessionEvent} from '../../core/session.ts';
import {cleanLine, plural} from '../../core/text.ts';

/** What an alert says. `what` follows the session's name in the title, and holds no conversation text. */
export interface AlertWording {
  what: string;
  body: string;
}

/** The command, the question or the error. `flags` are those of the session's first request. */
export function describeNeed(session: Session, flags: string[] = []): AlertWording {
  const [request, ...others] = session.requests;
  if (session.state === 'error')
    return {what: session.limited ? 'hit a usage limit' : 'stopped with an error', body: session.detail};

  const what = describePrompt(session.state === 'question', request);
  if (!request) return {what, body: join(': ', session.tool, session.detail)};
  const asked = join(': ', request.kind === 'permission' && request.tool, request.summary);
  const notes = join(
    ', ',
    request.subagent && `subagent ${request.subagent}`,
    others.length > 0 && plural(others.length, 'more request'),
  );
  // Flags go first, since a banner may show only its start.
  const body = withNote(flags.length > 0 ? `! ${flags.join(', ')} · ${asked}` : asked, notes);
  return {what, body: join(' ', request.status === 'unconfirmed' && 'Answer in its terminal.', body)};
}

/** For an agent whose process runs, and has not reported a state. */
export const STARTING: AlertWording = {
  what: 'has not started',
  body: 'It may be waiting at a dialog in its terminal, such as whether to trust the folder.',
};

/** For an agent that was stopped, as by Ctrl-Z. */
export const SUSPENDED: AlertWording = {
  what: 'is suspended',
  body: 'It does nothing until you run `fg` in its terminal.',
};

/** The first line of the last message, with the number of files written. */
export function describeDone({detail, turn}: Session): AlertWording {
  const written = turn?.filesWritten ? `${plural(turn.filesWritten, 'file')} written` : '';
  return {what: 'finished', body: withNote(detail, written)};
}

/** What a session in `background` waits for. */
export function describeWait({waitingFor}: Session): AlertWording {
  const task = waitingFor ? `\`${waitingFor}\`` : 'a background task';
  return {what: 'is still waiting', body: `Replied; still waiting for ${task}`};
}

const EVENTS: Record<SessionEvent['kind'], string> = {
  compactStart: 'is compacting',
  compactEnd: 'has compacted',
  commandFailed: 'had a command fail',
  riskyCommand: 'is about to run a risky command',
};

/** One of the events that the user can switch on. */
export function describeEvent({kind, text}: SessionEvent): AlertWording {
  return {what: EVENTS[kind], body: text};
}

function join(separator: string, ...parts: (string | false | null)[]): string {
  return parts.filter(Boolean).join(separator);
}

/** The text is cut first, so that a long one does not push the note out. */
function withNote(text: string, note: string): string {
  return text && note ? `${cleanLine(text, 220)} (${note})` : text || note;
}
