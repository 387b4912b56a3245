import type {Board} from './board.ts';
import type {Session} from './session.ts';

/** What `status --json` prints. Fields may be added; none changes its meaning within a version. */
export function statusOf({sessions, unattended, muted, presence, notes}: Board) {
  return {version: 1, sessions: sessions.map(statusOfSession), unattended, muted, presence, notes};
}

function statusOfSession(session: Session) {
  const {id, agent, host, number, state, label, title, cwd, pid, detail, unseen, muted} = session;
  const {project, branch, model, tool, evidence, waitingFor, unreachable, context, costUsd} = session;
  const since = new Date(session.sinceMs).toISOString();
  const requests = session.requests.map((request) => ({
    id: request.id,
    kind: request.kind,
    tool: request.tool,
    summary: request.summary,
    answerable: request.answerable,
    whyNot: request.whyNot,
    sent: request.sent,
    subagent: request.subagent,
  }));
  return {
    ...{id, agent, host, number, state, since, label, title, cwd, pid, detail, unseen, muted, requests},
    ...{project, branch, model, tool, evidence, waitingFor, unreachable, context, costUsd},
    terminal: session.place?.name ?? null,
  };
}
