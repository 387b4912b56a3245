import type {Note} from '../../../core/board.ts';
import type {AgentSession} from '../../../core/session.ts';
import {readRememberedConfigDirs, rememberConfigDir} from '../../shared/config-dirs.ts';
import type {ProcessRef} from '../../../system/process/index.ts';
import type {ReadContext} from '../../../store/reader.ts';
import type {Source} from '../../agent.ts';
import {toHooksOffNotes} from '../../shared/hooks-off.ts';
import {listConfigDirs, resolveConfigDir} from '../config-dirs.ts';
import {findHooksOff} from '../setup/hooks-off.ts';
import {observe, type Row} from './session.ts';
import {lostTerminalAt} from './location.ts';
import {askFiles} from './records.ts';
import {readHeader} from '../rollout/file.ts';
import {findStarting} from './starting.ts';
import {type Family, findFamilies} from './threads.ts';
import {readTitles} from './titles.ts';
import {hookStanding, TRUST_STEP} from '../setup/trust.ts';

/** Lists Codex's sessions from its lock files and rollouts, our hooks' reports and the sidecar's mirror. */
export const source: Source = (look) => {
  const {families, cleanups} = findFamilies(look);
  const attended = families.filter((family) => !isUnattended(family, look));
  const rows = attended.map((family) => observe(family, look));
  for (const id of rows.flatMap(({over}) => over)) cleanups.push(() => askFiles.remove(id));
  const byProcess = new Map<number | null, Row[]>();
  for (const row of rows)
    byProcess.set(row.observation.pid, [...(byProcess.get(row.observation.pid) ?? []), row]);
  const sessions = [...byProcess.values()]
    .flatMap((siblings) => siblings.filter((row) => !isLeft(row, siblings, look)))
    .map(({observation}) => observation);
  const processes = new Map(rows.map((row) => [row.observation.id, processesOf(row)]));
  const sighting = {sessions, processes, unattended: families.length - attended.length, notes: [], cleanups};
  if (look.statesOnly) return sighting;

  const reportedPids = new Set(byProcess.keys());
  for (const starting of listConfigDirs(look.reader).flatMap((folder) =>
    findStarting(folder, reportedPids, look),
  )) {
    sessions.push(starting.observation);
    processes.set(starting.observation.id, [starting.process]);
  }

  // The sidecar may have been started without this environment's CODEX_HOME.
  const home = resolveConfigDir(process.env);
  const isNew = !readRememberedConfigDirs('codex', look.reader).includes(home);
  if (isNew && sessions.some((session) => session.configDir === home))
    cleanups.push(() => rememberConfigDir('codex', home));
  return {
    ...sighting,
    notes: listConfigDirs(look.reader).flatMap((folder) => annotate(folder, sessions, look)),
  };
};

/**
 * The processes whose suspension the row shows. The daemon works on while its terminal is suspended, and still takes
 * answers, so that terminal must not hide a request or a result.
 */
function processesOf({family: {host, mirror}, observation: {state}}: Row): ProcessRef[] {
  const hasNews = state === 'approval' || state === 'question' || state === 'error' || state === 'done';
  return [host.process, hasNews ? undefined : mirror?.terminal?.process].flatMap((ref) => ref ?? []);
}

/** A person can resume a script's thread, and a prompt can look like a subcommand, so neither sign counts alone. */
function isUnattended({host, rollout}: Family, {reader}: ReadContext): boolean {
  if (host.mode === 'terminal' || host.mode === 'daemon') return false;
  const header = readHeader(rollout, reader);
  return header ? header.source === 'exec' : host.mode === 'exec';
}

/** Codex keeps a thread open for a while after `/quit` or `/new`. With nothing going on, it is no longer a session. */
function isLeft(row: Row, siblings: Row[], look: ReadContext): boolean {
  const {family, observation} = row;
  if (!row.isResting) return false;
  const lostAtMs = lostTerminalAt(family, look);
  if (lostAtMs !== null && (observation.state === 'idle' || lostAtMs >= observation.sinceMs)) return true;
  // Until its first prompt, only the daemon or its own terminal can say where a thread works.
  if (observation.cwd === '') return true;
  // An editor shows several threads of one process side by side.
  if (observation.pid === null || family.host.mode === 'other' || siblings.length === 1) return false;
  if (observation.state === 'idle' && isSideChat(row, look)) return true;
  // A subagent looks like this until it has written its first line.
  const isBlank = !family.rollout && !family.mirror;
  // A turn that ended after the user had moved on is still news.
  const lastAtMs = observation.state === 'idle' ? enteredAt(row) : observation.sinceMs;
  return siblings
    .filter((other) => other !== row && !isSideChat(other, look))
    .some((other) => enteredAt(other) > lastAtMs || (isBlank && !other.isResting));
}

/** `/side` opens a thread beside the one that the user stays in. */
function isSideChat({family}: Row, {reader}: ReadContext): boolean {
  return readHeader(family.rollout, reader)?.thread_source === 'tui_side_chat';
}

function enteredAt({family, observation}: Row): number {
  return Math.max(family.openedAtMs, observation.promptedAtMs ?? 0);
}

/** Gives a home's sessions their titles, and says what the user still has to do for its hooks. */
function annotate(home: string, all: AgentSession[], {reader}: ReadContext): Note[] {
  const sessions = all.filter((session) => session.configDir === home);
  const titles = sessions.length > 0 ? readTitles(home, reader) : undefined;
  for (const session of sessions) session.title = titles?.get(session.conversationId ?? '') ?? null;
  const standing = hookStanding(home, reader);
  const folders = standing === 'missing' ? [] : [...new Set(sessions.map(({cwd}) => cwd))];
  const hooksOff = toHooksOffNotes(folders.map((cwd) => findHooksOff(home, cwd, reader)));
  if (hooksOff.length > 0) return hooksOff;
  if (standing === 'untrusted')
    return [{id: 'codex-trust', level: 'warning', text: `Codex skips bellboard's hooks: ${TRUST_STEP}`}];
  const text = 'Codex is not set up: `bellboard setup` adds its hooks.';
  return standing === 'missing' && sessions.length > 0 ? [{id: 'setup', level: 'info', text}] : [];
}
