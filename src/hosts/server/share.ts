import type {Board} from '../../core/board.ts';
import {MAX_STREAM_BYTES} from '../model/protocol.ts';
import {type SharedBoard, sharedSessionSchema, toSharedRequest} from '../model/shared-session.ts';
import {findTmuxPane} from '../../core/terminal-location.ts';
import {listFlags} from '../../approvals/model/flags.ts';
import {concealRequest, type AgentRequest} from '../../core/request.ts';
import {type Session, isLocal} from '../../core/session.ts';
import {muteFlags} from '../../store/user-flags.ts';
import {HOST_NOTE_PREFIX} from '../sessions.ts';

/** What this machine shares of its board. With `whyNoAnswers`, nothing takes an answer, a reply or a stop. */
export function shareBoard(board: Board, whyNoAnswers: string | undefined): SharedBoard {
  // The other half is for the sessions themselves.
  let roomBytes = MAX_STREAM_BYTES / 2;

  function shareRequest(request: AgentRequest): AgentRequest {
    const bytes = Buffer.byteLength(JSON.stringify(request));
    if (bytes > roomBytes) {
      const whyNot = 'It is too large to send to another machine.';
      // Without its body and context, a flagged request would look harmless there.
      const warnings = listFlags(request, board.settings).map((flag) => ({flag, text: flag}));
      return {...concealRequest(request), summary: request.summary, context: {warnings}, whyNot};
    }
    roomBytes -= bytes;
    return whyNoAnswers && request.status === 'open'
      ? {...request, status: 'terminal-only', whyNot: whyNoAnswers}
      : request;
  }

  // Sessions of this machine's own hosts are not passed on, so two machines may list each other.
  const own = board.sessions.filter(isLocal);
  // The schema is also the allowlist of what leaves this machine.
  const sessions = own.map((session) =>
    sharedSessionSchema.parse({
      ...session,
      ...(whyNoAnswers && {whyNoReply: whyNoAnswers, whyNoStop: whyNoAnswers}),
      requests: session.requests.map(shareRequest).map(toSharedRequest),
      mute: (session.muted && muteFlags.read(session.id)) || null,
      terminal: attachableTerminal(session.location),
    }),
  );
  const warnings = board.notes.filter(
    ({id, level}) => level === 'warning' && !id.startsWith(HOST_NOTE_PREFIX),
  );
  return {sessions, unattended: board.unattended, warnings: warnings.map(({text}) => text)};
}

function attachableTerminal(terminal: Session['location']): string | null {
  return terminal && (terminal.attach || findTmuxPane(terminal.env)) ? (terminal.name ?? '') : null;
}
