import type {Note} from '../../../core/board.ts';
import {SIZE_LIMITS} from '../../../core/size-limits.ts';
import {HOUR_MS} from '../../../core/time.ts';
import {readRememberedConfigDirs, rememberConfigDir} from '../../shared/config-dirs.ts';
import {createMemo} from '../../../store/memo.ts';
import type {Reader} from '../../../store/reader.ts';
import {bootedAtMs, type ProcessRef} from '../../../system/process/index.ts';
import {readUserFile} from '../../../system/user-file.ts';
import type {SourceResult, Source} from '../../agent.ts';
import {type HooksOff, toHooksOffNotes} from '../../shared/hooks-off.ts';
import {findEndedInContainers} from './containers.ts';
import {type HookEvents, toSessionId, sessionFiles, isUnattended} from './hook-events.ts';
import {listConfigDirs, userSettingsFile} from '../config-dirs.ts';
import {findHooksOff} from '../setup/hooks-off.ts';
import {rewinds} from '../transcript/local-commands.ts';
import {toEndedRun} from '../resume/ended.ts';
import {buildSession} from './session.ts';
import {requestFiles} from '../requests/pending.ts';
import {findStarting} from './starting.ts';
import {listKeyFiles, listStatusFiles, toProcessRef, readStatusFile, type StatusFile} from './status-file.ts';
import {addTeammateRequests} from '../requests/teammates.ts';
import {latest} from './turn.ts';
import {unseenResults} from './unseen-result.ts';
import {findOurHooks} from '../../shared/our-hook.ts';
import {createSetupNote, listWorkingFolders} from '../../shared/session.ts';
import type {BasicInputs} from './inputs.ts';
import {addStartingRow} from '../../shared/starting.ts';

const sessionMemo = createMemo<ReturnType<typeof buildSession>>();
const hooksOffMemo = createMemo<HooksOff | undefined>();
const NO_EVENTS: HookEvents = {};

/** Lists Claude Code's sessions from its own status files and from what our hooks have reported. */
export const source: Source = (context) => {
  const {reader} = context;
  const result: SourceResult = {sessions: [], processes: new Map(), unattended: 0, notes: [], cleanups: []};
  const inputsById = readBasicInputs(reader);
  for (const [id, stored] of requestFiles.readAll(reader)) {
    const inputs = inputsById.get(stored.session);
    if (inputs) inputs.requests.push(stored);
    else result.cleanups.push(() => sessionFiles.read(stored.session) ?? requestFiles.remove(id));
  }

  const containers = findEndedInContainers([...inputsById.values()], reader);
  result.cleanups.push(...containers.cleanups);
  const openTwice = findConversationsOpenTwice(inputsById, reader);
  const reportedPids = new Set<number>();
  for (const inputs of inputsById.values()) {
    const {id, file, hookEvents, requests} = inputs;
    const liveness = containers.ended.has(id) ? 'dead' : reader.liveness(inputs.processRef);
    if (liveness === 'alive') reportedPids.add(inputs.processRef.pid);
    if (liveness === 'dead' || (liveness === 'foreign' && isLongGone(inputs, context.nowMs))) {
      // A container's folders and programs are not this machine's, so its session cannot be resumed here.
      const run = liveness === 'dead' && !containers.ended.has(id) && toEndedRun(inputs, context);
      if (run) (result.ended ??= []).push(run);
      if (hookEvents.origin) result.cleanups.push(() => sessionFiles.remove(id));
      for (const {request} of requests) result.cleanups.push(() => requestFiles.remove(request.id));
    } else if (
      file?.spare === true ||
      latest(hookEvents.end?.atMs) > latest(hookEvents.start?.atMs, file?.startedAt)
    ) {
      continue;
    } else if (isUnattended(file?.entrypoint ?? hookEvents.origin?.entrypoint, file)) {
      result.unattended++;
    } else {
      const isOpenElsewhere = !!file && openTwice.has(file.sessionId);
      const isForeign = liveness === 'foreign';
      const sameAsBefore = [inputs.configDir, file, hookEvents, isOpenElsewhere, isForeign, ...requests];
      const {session, cleanups} = sessionMemo(context, id, sameAsBefore, (own) =>
        buildSession({...inputs, isOpenElsewhere, isForeign}, own),
      );
      result.sessions.push(session);
      result.processes.set(id, [inputs.processRef]);
      result.cleanups.push(...cleanups);
    }
  }
  for (const id of rewinds.keys(reader))
    if (!result.processes.has(id)) result.cleanups.push(() => rewinds.remove(id));
  for (const id of unseenResults.keys(reader))
    if (!result.processes.has(id)) result.cleanups.push(() => unseenResults.remove(id));
  result.sessions = addTeammateRequests(result.sessions, context);
  if (context.statesOnly) return result;

  for (const configDir of listConfigDirs(reader))
    for (const found of findStarting(configDir, reportedPids, context))
      addStartingRow(result, {id: toSessionId(found.ref), agent: 'claude', configDir}, found);
  const configDirs = [...new Set(result.sessions.flatMap(({configDir}) => configDir ?? []))];
  const remembered = readRememberedConfigDirs('claude', reader);
  for (const configDir of configDirs)
    if (!remembered.includes(configDir)) result.cleanups.push(() => rememberConfigDir('claude', configDir));
  const hooksOff = configDirs.flatMap((configDir) =>
    listWorkingFolders(result.sessions, configDir).map((cwd) =>
      hooksOffMemo(context, cwd, [configDir], (own) => findHooksOff(configDir, cwd, own.reader)),
    ),
  );
  return {...result, notes: [...listSetupNotes(configDirs, reader), ...toHooksOffNotes(hooksOff)]};
};

function findConversationsOpenTwice(inputsById: Map<string, BasicInputs>, reader: Reader): Set<string> {
  const [once, twice] = [new Set<string>(), new Set<string>()];
  for (const {file, processRef} of inputsById.values()) {
    if (file && reader.liveness(processRef) !== 'dead')
      (once.has(file.sessionId) ? twice : once).add(file.sessionId);
  }
  return twice;
}

function readBasicInputs(reader: Reader): Map<string, BasicInputs> {
  const eventsById = sessionFiles.readAll(reader);
  const inputsById = new Map<string, BasicInputs>();
  // An exiting process removes its status file before its key, and must not look like one that is starting.
  const pidsByConfigDir = new Map(
    listConfigDirs(reader).map((configDir) => [
      configDir,
      new Set([...listStatusFiles(configDir, reader), ...listKeyFiles(configDir, reader).values()]),
    ]),
  );

  function add(configDir: string, processRef: ProcessRef, file?: StatusFile): void {
    const id = toSessionId(processRef);
    inputsById.set(id, {
      id,
      configDir,
      processRef,
      file,
      hookEvents: eventsById.get(id) ?? NO_EVENTS,
      requests: [],
    });
  }

  for (const {origin} of eventsById.values()) {
    if (!origin) continue;
    add(origin.home, origin.process);
    const pids = pidsByConfigDir.get(origin.home) ?? new Set<number>();
    pidsByConfigDir.set(origin.home, pids.add(origin.process.pid));
  }
  for (const [configDir, pids] of pidsByConfigDir) {
    for (const pid of pids) {
      const file = readStatusFile(configDir, pid, reader);
      if (file) add(configDir, toProcessRef(file), file);
    }
  }
  return inputsById;
}

/**
 * We cannot check a process on a virtual machine. It counts as gone if it was last seen before this machine booted, or
 * if its SessionEnd hook ran more than an hour ago.
 */
function isLongGone({file, hookEvents}: BasicInputs, nowMs: number): boolean {
  const endedAtMs = latest(hookEvents.end?.atMs);
  if (!file && endedAtMs > latest(hookEvents.start?.atMs) && nowMs - endedAtMs > HOUR_MS) return true;
  return latest(file?.startedAt, file?.statusUpdatedAt, hookEvents.origin?.atMs) < bootedAtMs();
}

const hasOurHooks = (file: string) =>
  findOurHooks(readUserFile(file, SIZE_LIMITS.agentSettingsBytes) ?? '', 'claude').length > 0;

function listSetupNotes(configDirs: string[], reader: Reader): Note[] {
  const isInstalled = (configDir: string) => reader.read(userSettingsFile(configDir), hasOurHooks);
  const text = 'Watching only: `bellboard setup` adds approvals and alerts.';
  return configDirs.every(isInstalled) ? [] : [createSetupNote(text)];
}
