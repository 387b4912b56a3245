import type {Note} from '../../../core/board.ts';
import type {AgentSession} from '../../../core/session.ts';
import type {ProcessRef} from '../../../system/process/index.ts';
import type {ReadContext} from '../../../store/reader.ts';
import {readRememberedConfigDirs, rememberConfigDir} from '../../shared/config-dirs.ts';
import type {Source} from '../../agent.ts';
import {createSetupNote} from '../../shared/session.ts';
import {toHooksOffNotes} from '../../shared/hooks-off.ts';
import {listConfigDirs, resolveConfigDir} from '../config-dirs.ts';
import {findHooksOff} from '../setup/config-file.ts';
import {TERMINAL_MOVED_ON} from './control.ts';
import {readHeader} from '../rollout/file.ts';
import {readHookTrust, TRUST_STEP} from '../setup/trust.ts';
import {toRow, type SessionRow} from './session.ts';
import {lostTerminalAt} from './location.ts';
import {requestFiles} from './records.ts';
import {readTitles} from './titles.ts';
import {findEndedRuns, findNewLaunches} from '../resume/ended.ts';
import {findStarting} from './starting.ts';
import {type ThreadTree, findThreadTrees} from './threads.ts';
import {addStartingRow, startingRowId} from '../../shared/starting.ts';

/** Lists Codex's sessions from its lock files and rollouts, our hook events and the sidecar's snapshots. */
export const source: Source = (context) => {
  const {trees, cleanups} = findThreadTrees(context);
  const attended = trees.filter((tree) => !isUnattended(tree, context));
  const rows = attended.map((tree) => toRow(tree, context));
  for (const id of rows.flatMap(({closedIds}) => closedIds)) cleanups.push(() => requestFiles.remove(id));
  const byProcess = new Map<number | null, SessionRow[]>();
  for (const row of rows) byProcess.set(row.session.pid, [...(byProcess.get(row.session.pid) ?? []), row]);
  const sessions = [...byProcess.values()].flatMap((siblings) =>
    siblings
      .filter((row) => !wasLeft(row, siblings, context))
      .map((row) => (isOffScreen(row, siblings, context) ? withoutReplies(row.session) : row.session)),
  );
  const processes = new Map(rows.map((row) => [row.session.id, listSuspendableProcesses(row)]));
  cleanups.push(...findNewLaunches(rows, context));
  const unattended = trees.length - attended.length;
  const result = {sessions, processes, ended: findEndedRuns(context), unattended, notes: [], cleanups};
  if (context.statesOnly) return result;

  const reportedPids = new Set(byProcess.keys());
  const configDirs = listConfigDirs(context.reader);
  for (const configDir of configDirs)
    for (const found of findStarting(configDir, reportedPids, context))
      addStartingRow(result, {id: startingRowId('codex', found.ref.pid), agent: 'codex', configDir}, found);

  // The sidecar may have been started without this environment's CODEX_HOME.
  const configDir = resolveConfigDir(process.env);
  const isNew = !readRememberedConfigDirs('codex', context.reader).includes(configDir);
  if (isNew && sessions.some((session) => session.configDir === configDir))
    cleanups.push(() => rememberConfigDir('codex', configDir));
  return {...result, notes: configDirs.flatMap((folder) => annotate(folder, sessions, context))};
};

/**
 * The processes whose suspension the row shows. The daemon keeps working and taking answers while its terminal is
 * suspended, so a suspended terminal must not hide a request or a result.
 */
function listSuspendableProcesses({tree: {codex, snapshot}, session: {state}}: SessionRow): ProcessRef[] {
  const hasNews = state === 'approval' || state === 'question' || state === 'error' || state === 'done';
  return [codex.process, hasNews ? undefined : snapshot?.terminal?.process].flatMap((ref) => ref ?? []);
}

/** A person can resume a script's thread, and a prompt can look like a subcommand, so neither sign counts alone. */
function isUnattended({codex, rollout}: ThreadTree, {reader}: ReadContext): boolean {
  if (codex.mode === 'terminal' || codex.mode === 'daemon') return false;
  const header = readHeader(rollout, reader);
  return header ? header.source === 'exec' : codex.mode === 'exec';
}

/** Codex keeps a thread open for a while after `/quit` or `/new`. With nothing going on, it is no longer a session. */
function wasLeft(row: SessionRow, siblings: SessionRow[], context: ReadContext): boolean {
  const {tree, session} = row;
  if (!row.isResting) return false;
  const lostAtMs = lostTerminalAt(tree, context);
  if (lostAtMs !== null && (session.state === 'idle' || lostAtMs >= session.sinceMs)) return true;
  // Until its first prompt, only the daemon or its own terminal can say where a thread works.
  if (session.cwd === '') return true;
  // An editor shows several threads of one process side by side.
  if (session.pid === null || tree.codex.mode === 'other' || siblings.length === 1) return false;
  if (session.state === 'idle' && isSideChat(row, context)) return true;
  // A subagent looks like this until it has written its first line.
  const isBlank = !tree.rollout && !tree.snapshot;
  // A turn that ended after the user switched to another thread is still shown.
  const lastAtMs = session.state === 'idle' ? enteredAt(row) : session.sinceMs;
  return siblings
    .filter((other) => other !== row && !isSideChat(other, context))
    .some((other) => enteredAt(other) > lastAtMs || (isBlank && !other.isResting));
}

/** After `/new`, the old thread keeps its row while it works or has news, and the daemon would still start turns in it. */
function isOffScreen(row: SessionRow, siblings: SessionRow[], context: ReadContext): boolean {
  if (row.session.pid === null || row.tree.codex.mode !== 'daemon') return false;
  return siblings.some((other) => enteredAt(other) > enteredAt(row) && !isSideChat(other, context));
}

function withoutReplies(session: AgentSession): AgentSession {
  return {...session, whyNoReply: session.whyNoReply ?? TERMINAL_MOVED_ON, continuesAtMs: null};
}

/** `/side` opens a thread beside the one that the user stays in. */
function isSideChat({tree}: SessionRow, {reader}: ReadContext): boolean {
  return readHeader(tree.rollout, reader)?.thread_source === 'tui_side_chat';
}

function enteredAt({tree, session}: SessionRow): number {
  return Math.max(tree.openedAtMs, session.promptedAtMs ?? 0);
}

/** Sets the titles of one config folder's sessions, and returns notes on what the user must do to enable the hooks. */
function annotate(configDir: string, all: AgentSession[], {reader}: ReadContext): Note[] {
  const sessions = all.filter((session) => session.configDir === configDir);
  const titles = sessions.length > 0 ? readTitles(configDir, reader) : undefined;
  for (const session of sessions) Object.assign(session, titles?.get(session.conversationId ?? ''));
  const trustStatus = readHookTrust(configDir, reader);
  const folders = trustStatus === 'missing' ? [] : [...new Set(sessions.map(({cwd}) => cwd))];
  const hooksOff = toHooksOffNotes(folders.map((cwd) => findHooksOff(configDir, cwd, reader)));
  if (hooksOff.length > 0) return hooksOff;
  if (trustStatus === 'untrusted')
    return [{id: 'codex-trust', level: 'warning', text: `Codex skips bellboard's hooks: ${TRUST_STEP}`}];
  const text = 'Codex is not set up: `bellboard setup` adds its hooks.';
  return trustStatus === 'missing' && sessions.length > 0 ? [createSetupNote(text)] : [];
}
