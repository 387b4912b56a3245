// @bundle sessions
import type {Board, Note} from '../core/board.ts';
import {assignLabels} from './model/labels.ts';
import {SIZE_LIMITS} from '../core/size-limits.ts';
import {compareUrgency, needsYou, type Session, type UnnumberedSession, isLocal} from '../core/session.ts';
import {cleanLine} from '../core/text.ts';
import {addReplies, NO_REPLIES} from '../approvals/add-replies.ts';
import {answers} from '../approvals/answers.ts';
import {health} from '../store/health.ts';
import {watchWith} from '../store/live-reader.ts';
import {log} from '../store/log.ts';
import {createCopier} from '../store/memo.ts';
import {presenceReports} from '../store/open-boards.ts';
import {createSinglePassReader, type Reader, type ReadContext} from '../store/reader.ts';
import {runningSidecar} from '../store/sidecar/lifecycle.ts';
import type {Cleanup} from '../store/stored-text.ts';
import {readSettings} from '../settings/read.ts';
import {findOrphanedAnswers, findTextCleanups, runCleanups} from './cleanup/text.ts';
import {readHosts} from '../hosts/sessions.ts';
import {createOrphanFinder} from './cleanup/user-flags.ts';
import {hasUnsavedEntries, readClosed} from './closed/read.ts';
import {readLocal} from './local.ts';
import {applyUserFlags} from './apply-user-flags.ts';
import {addWindowNames} from './window-names.ts';
import {assignNumbers} from './numbers.ts';
import {addUsage} from '../usage/add-to-sessions.ts';

const copyWith = createCopier();

/** Reads the board once. With `statesOnly`, only states and counts are sure to be filled in. */
export function readBoard({statesOnly = false} = {}): Board {
  return assembleBoard(createSinglePassReader(), statesOnly).board;
}

/** Reads the board once with `statesOnly`, and removes stale conversation text. It is for when no sidecar does that. */
export function readBoardAndCleanUp(): Board {
  const reader = createSinglePassReader();
  // Listed first, so that the answer to a request that opens meanwhile is not among them.
  const answerIds = answers.keys(reader);
  const {board, context, cleanups} = assembleBoard(reader, true);
  runCleanups([...cleanups, ...findTextCleanups(context), ...findOrphanedAnswers(answerIds, board)], reader);
  // On a full disk, the cleanups may have freed enough space for the closed sessions.
  if (hasUnsavedEntries()) runCleanups(readClosed([], [], context).cleanups, reader);
  return board;
}

/** Calls `onChange` at once, and then whenever the board may have changed. */
export function watchBoard(onChange: (board: Board) => void): {stop(): void} {
  const findOrphans = createOrphanFinder();
  let wasOverLimit = false;
  return watchWith((reader) => {
    const {board, context, cleanups, overLimit} = assembleBoard(reader, false);
    if (overLimit && !wasOverLimit) log('fault', overLimit);
    wasOverLimit = overLimit !== undefined;
    onChange(board);
    runCleanups([...cleanups, ...findTextCleanups(context), ...findOrphans(board, reader)], reader);
  });
}

function assembleBoard(reader: Reader, statesOnly: boolean) {
  const {settings, problems} = readSettings(reader);
  const context: ReadContext = {reader, nowMs: Date.now(), settings, statesOnly};
  const local = readLocal(context);
  const {closed, cleanups} = readClosed(local.sessions, local.ended ?? [], context);
  const remote = readHosts(context);
  const found = [...local.sessions, ...remote.sessions];
  const flagged = applyUserFlags(keepWithinLimit(found), context);
  const named = addWindowNames(flagged.sessions, context);
  const {sessions, usage} = addUsage(addNumbersAndLabels(named, context), context);

  const overLimit =
    found.length > SIZE_LIMITS.sessions
      ? `Only ${SIZE_LIMITS.sessions} of ${found.length} sessions are listed, which is the limit.`
      : undefined;
  const warnings = [
    ...problems,
    ...(statesOnly ? [] : [...health.readAll(reader).values()]).filter(({ok}) => !ok).map(({text}) => text),
    ...(overLimit ? [overLimit] : []),
  ].map((text): Note => ({id: 'health', level: 'warning', text: cleanLine(text)}));
  const report = statesOnly ? undefined : presenceReports.read(reader);
  const board: Board = {
    sessions: addReplies(sessions, context).toSorted(compareUrgency),
    closed,
    unattended: local.unattended + remote.unattended,
    notes: [...local.notes, ...remote.notes, ...warnings],
    muted: flagged.muted,
    presence: report && reader.liveness(report.sidecar) === 'alive' ? report.presence : null,
    usage,
    settings,
  };
  return {board, context, cleanups: [...cleanups, () => cleanUpSources(local.cleanups, reader)], overLimit};
}

/**
 * When the closed sessions could not be stored, the ended sessions' files are left for a running sidecar to read and
 * remove. The sidecar stays until it can store the entries, and a board or a command may exit before that.
 */
function cleanUpSources(cleanups: Cleanup[], reader: Reader): void {
  const sidecar = hasUnsavedEntries() ? runningSidecar() : undefined;
  if (!sidecar || sidecar.process.pid === process.pid) runCleanups(cleanups, reader);
}

/** Past the limit, other machines' sessions are left out first, and then those that need nobody. */
function keepWithinLimit(sessions: UnnumberedSession[]): UnnumberedSession[] {
  if (sessions.length <= SIZE_LIMITS.sessions) return sessions;
  const rank = (session: UnnumberedSession) => (isLocal(session) ? 0 : 2) + (needsYou(session) ? 0 : 1);
  return sessions.toSorted((a, b) => rank(a) - rank(b)).slice(0, SIZE_LIMITS.sessions);
}

function addNumbersAndLabels(sessions: UnnumberedSession[], {reader, statesOnly}: ReadContext): Session[] {
  const numbers = statesOnly ? undefined : assignNumbers(sessions, reader);
  const rows = sessions.map(({id, name, project, branch, cwd, host}, index) => {
    return {name, project, branch, cwd, host, number: numbers?.get(id) ?? index + 1};
  });
  const labels = assignLabels(rows);
  return sessions.map((session, index) =>
    copyWith(session, {
      number: rows[index]?.number ?? 0,
      label: labels[index] ?? session.project,
      replies: NO_REPLIES,
    }),
  );
}
