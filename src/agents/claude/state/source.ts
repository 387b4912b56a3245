import type {Note} from '../../../core/board.ts';
import {SIZE_LIMITS} from '../../../core/size-limits.ts';
import {HOUR_MS} from '../../../core/time.ts';
import {readRememberedConfigDirs, rememberConfigDir} from '../../shared/config-dirs.ts';
import type {Reader} from '../../../store/reader.ts';
import {bootedAtMs, type ProcessRef} from '../../../system/process/index.ts';
import {readUserFile} from '../../../system/user-file.ts';
import type {SourceResult, Source} from '../../agent.ts';
import {toHooksOffNotes} from '../../shared/hooks-off.ts';
import {isUnattended} from './headless.ts';
import {findEndedInContainers} from './containers.ts';
import {keyOf, sessionFiles} from './hook-events.ts';
import {listConfigDirs, settingsFileOf} from '../config-dirs.ts';
import {findHooksOff} from '../setup/hooks-off.ts';
import {rewinds} from '../transcript/local-commands.ts';
import {observe, type Subject} from './session.ts';
import {requestFiles} from '../requests/pending.ts';
import {findStarting} from './starting.ts';
import {listKeyFiles, listStatusFiles, processOf, readStatusFile, type StatusFile} from './status-file.ts';
import {addTeammateRequests} from '../requests/teammates.ts';
import {latest} from './turn.ts';
import {findOurHooks} from '../../shared/our-hook.ts';
import {createSetupNote} from '../../shared/session.ts';

/** Lists Claude Code's sessions from its own status files and from what our hooks have reported. */
export const source: Source = (look) => {
  const {reader} = look;
  const sighting: SourceResult = {sessions: [], processes: new Map(), unattended: 0, notes: [], cleanups: []};
  const subjects = findSubjects(reader);
  for (const [id, stored] of requestFiles.readAll(reader)) {
    const subject = subjects.get(stored.session);
    if (subject) subject.requests.push(stored);
    else sighting.cleanups.push(() => sessionFiles.read(stored.session) ?? requestFiles.remove(id));
  }

  const foreign = [...subjects.values()].filter(({process}) => reader.liveness(process) === 'foreign');
  const containers = findEndedInContainers(new Map(foreign.map(({id, process}) => [id, process])), reader);
  sighting.cleanups.push(...containers.cleanups);
  const openTwice = conversationsOpenTwice(subjects, reader);
  const reportedPids = new Set<number>();
  for (const subject of subjects.values()) {
    const {id, file, facts, requests} = subject;
    const liveness = containers.ended.has(id) ? 'dead' : reader.liveness(subject.process);
    if (liveness === 'alive') reportedPids.add(subject.process.pid);
    if (liveness === 'dead' || (liveness === 'foreign' && isLongGone(subject, look.nowMs))) {
      if (facts.origin) sighting.cleanups.push(() => sessionFiles.remove(id));
      for (const {request} of requests) sighting.cleanups.push(() => requestFiles.remove(request.id));
    } else if (file?.spare === true || latest(facts.end?.atMs) > latest(facts.start?.atMs, file?.startedAt)) {
      continue;
    } else if (isUnattended(file?.entrypoint ?? facts.origin?.entrypoint, file)) {
      sighting.unattended++;
    } else {
      const isOpenElsewhere = openTwice.has(file?.sessionId);
      const {observation, cleanups} = observe(
        {...subject, isOpenElsewhere, isForeign: liveness === 'foreign'},
        look,
      );
      sighting.sessions.push(observation);
      sighting.processes.set(id, [subject.process]);
      sighting.cleanups.push(...cleanups);
    }
  }
  for (const id of rewinds.keys(reader))
    if (!sighting.processes.has(id)) sighting.cleanups.push(() => rewinds.remove(id));
  sighting.sessions = addTeammateRequests(sighting.sessions, reader);
  if (look.statesOnly) return sighting;

  for (const {observation, process} of listConfigDirs(reader).flatMap((home) =>
    findStarting(home, reportedPids, look),
  )) {
    sighting.sessions.push(observation);
    sighting.processes.set(observation.id, [process]);
  }
  const homes = [...new Set(sighting.sessions.flatMap(({configDir: home}) => home ?? []))];
  const remembered = readRememberedConfigDirs('claude', reader);
  for (const home of homes)
    if (!remembered.includes(home)) sighting.cleanups.push(() => rememberConfigDir('claude', home));
  const hooksOff = homes.flatMap((home) => {
    const folders = new Set(sighting.sessions.filter((each) => each.configDir === home).map(({cwd}) => cwd));
    return [...folders].map((cwd) => findHooksOff(home, cwd, reader));
  });
  return {...sighting, notes: [...setupNotes(homes, reader), ...toHooksOffNotes(hooksOff)]};
};

function conversationsOpenTwice(subjects: Map<string, Subject>, reader: Reader): Set<string | undefined> {
  const [once, twice] = [new Set<string>(), new Set<string>()];
  for (const {file, process} of subjects.values()) {
    if (file && reader.liveness(process) !== 'dead')
      (once.has(file.sessionId) ? twice : once).add(file.sessionId);
  }
  return twice;
}

function findSubjects(reader: Reader): Map<string, Subject> {
  const reports = sessionFiles.readAll(reader);
  const subjects = new Map<string, Subject>();
  // An exiting process removes its status file before its key, and must not look like one that is starting.
  const pidsByHome = new Map(
    listConfigDirs(reader).map((home) => [
      home,
      new Set([...listStatusFiles(home, reader), ...listKeyFiles(home, reader).values()]),
    ]),
  );

  function add(home: string, process: ProcessRef, file?: StatusFile): void {
    const id = keyOf(process);
    subjects.set(id, {id, home, process, file, facts: reports.get(id) ?? {}, isForeign: false, requests: []});
  }

  for (const {origin} of reports.values()) {
    if (!origin) continue;
    add(origin.home, origin.process);
    pidsByHome.set(origin.home, (pidsByHome.get(origin.home) ?? new Set<number>()).add(origin.process.pid));
  }
  for (const [home, pids] of pidsByHome) {
    for (const pid of pids) {
      const file = readStatusFile(home, pid, reader);
      if (file) add(home, processOf(file), file);
    }
  }
  return subjects;
}

/**
 * Nothing here can tell whether a process on a virtual machine lives. But none has outlived this machine's last start, and no
 * hook comes an hour after the one that told of the end.
 */
function isLongGone({file, facts}: Subject, nowMs: number): boolean {
  const endedAtMs = latest(facts.end?.atMs);
  if (!file && endedAtMs > latest(facts.start?.atMs) && nowMs - endedAtMs > HOUR_MS) return true;
  return latest(file?.startedAt, file?.statusUpdatedAt, facts.origin?.atMs) < bootedAtMs();
}

const hasOurHooks = (file: string) =>
  findOurHooks(readUserFile(file, SIZE_LIMITS.agentSettingsBytes) ?? '', 'claude').length > 0;

function setupNotes(homes: string[], reader: Reader): Note[] {
  const isWired = (home: string) => reader.read(settingsFileOf(home), hasOurHooks);
  const text = 'Watching only: `bellboard setup` adds approvals and alerts.';
  return homes.every(isWired) ? [] : [createSetupNote(text)];
}
