import {TEXT_CLEANUPS, AGENT_INFOS} from '../../agents/registry.ts';
import type {Board} from '../../core/board.ts';
import {concealShared} from '../../hosts/model/shared-session.ts';
import {answers} from '../../approvals/answers.ts';
import {findReplyCleanups} from '../../approvals/reply-cleanup.ts';
import {hostSnapshots} from '../../hosts/snapshots.ts';
import type {Reader, ReadContext} from '../../store/reader.ts';
import {type Cleanup, findAbandonedWrites, findTextToRemove} from '../../store/stored-text.ts';
import {windowNames} from '../window-names.ts';
import {bestEffort} from '../../core/errors.ts';

/** Cleanups for all stored text that must go, apart from the files of ended sessions, which the sources name. */
export function findTextCleanups(context: ReadContext): Cleanup[] {
  const {reader, settings} = context;
  const isStrict = settings.privacy === 'strict';
  return [
    ...TEXT_CLEANUPS.flatMap((find) => find(context)),
    ...findReplyCleanups(context),
    ...findAbandonedWrites(AGENT_INFOS, reader),
    // Only the sidecar would hear that a host's session has ended. The rows stay, as unreachable.
    ...findTextToRemove(hostSnapshots, reader, (snapshot) =>
      isStrict || reader.liveness(snapshot.sidecar) === 'dead'
        ? {...snapshot, sessions: snapshot.sessions.map(concealShared)}
        : undefined,
    ),
    ...findTextToRemove(windowNames, reader, (server) =>
      isStrict || reader.liveness(server.sidecar) === 'dead'
        ? {...server, panes: server.panes.map((pane) => ({...pane, name: ''}))}
        : undefined,
    ),
    ...(isStrict ? answers.keys(reader).map((id) => () => removeIfItHasText(id)) : []),
  ];
}

/** A plain yes or no that is on its way to the agent may still arrive. */
function removeIfItHasText(id: string): void {
  const answer = answers.read(id)?.answer;
  if (!answer || 'message' in answer || 'replies' in answer) answers.remove(id);
}

/** Cleanups for those of these answers whose request is not on the board. */
export function findOrphanedAnswers(ids: string[], {sessions}: Board): Cleanup[] {
  const open = new Set(sessions.flatMap(({requests}) => requests.map(({id}) => id)));
  return ids.filter((id) => !open.has(id)).map((id) => () => answers.remove(id));
}

/** Runs the cleanups of one pass, unless a failed read may have made a live session look ended. */
export function runCleanups(cleanups: Cleanup[], reader: Reader): void {
  if (reader.hasFailedRead) return;
  // A read-only disk keeps some stale files, which every pass ignores.
  for (const cleanup of cleanups) bestEffort(cleanup);
}
