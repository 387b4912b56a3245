import type {UnnumberedSession} from '../core/session.ts';
import type {Check} from '../core/check.ts';
import type {Note} from '../core/board.ts';
import type {RemoteHost} from './model/command.ts';
import {asUnreachable, localize} from './model/localize.ts';
import type {Settings} from '../core/settings.ts';
import {plural} from '../core/text.ts';
import {type HostSnapshot, hostSnapshots} from './snapshots.ts';
import {directReader, loadModifiedAt, type Reader, type ReadContext} from '../store/reader.ts';
import {pidfile, HEARTBEAT_MS} from '../store/sidecar/lifecycle.ts';

export const HOST_NOTE_PREFIX = 'host:';

interface HostState {
  /** Why the host is unreachable, or null if it is connected. */
  fault: string | null;
  sessions: UnnumberedSession[];
  unattended: number;
  warnings: string[];
}

/** A live reader returns the same snapshot until its file changes, so only a host that changed is converted again. */
const localized = new WeakMap<HostSnapshot, UnnumberedSession[]>();

/** The sessions of other machines, from the snapshots that the sidecar stores. */
export function readHosts({reader, settings}: ReadContext) {
  const states = Object.entries(settings.hosts).map(([name, {command}]) => ({
    name,
    ...readHost({name, command}, reader),
  }));
  return {
    sessions: states.flatMap(({sessions}) => sessions),
    unattended: states.reduce((sum, {unattended}) => sum + unattended, 0),
    notes: states.flatMap((state) => toNotes(state.name, state)),
  };
}

/** The state of each connection, for `hosts list` and `doctor`. */
export function checkHosts({hosts}: Settings): Check[] {
  return Object.entries(hosts).map(([name, {command}]) => {
    const {fault, sessions} = readHost({name, command}, directReader);
    return fault
      ? {name: `@${name}`, level: 'warning', text: `unreachable. ${fault}`}
      : {name: `@${name}`, level: 'ok', text: `connected, ${plural(sessions.length, 'session')}`};
  });
}

function readHost(host: RemoteHost, reader: Reader): HostState {
  const snapshot = hostSnapshots.read(host.name, reader);
  if (!snapshot)
    return {fault: 'There is no connection to it yet.', sessions: [], unattended: 0, warnings: []};

  const sessions =
    localized.get(snapshot) ?? snapshot.sessions.map((session) => localize(host, session, snapshot.offsetMs));
  localized.set(snapshot, sessions);
  const fault = findSidecarFault(snapshot, reader) ?? snapshot.fault;
  if (fault === null) return {fault, sessions, unattended: snapshot.unattended, warnings: snapshot.warnings};
  const unreachable = sessions.map((session) => asUnreachable(session, snapshot.atMs));
  return {fault, sessions: unreachable, unattended: 0, warnings: []};
}

/** A snapshot is current only while its sidecar runs, since nothing else would record a lost connection. */
function findSidecarFault(snapshot: HostSnapshot, reader: Reader): string | undefined {
  if (reader.liveness(snapshot.sidecar) === 'dead')
    return 'The sidecar, which connects to it, is not running.';
  const beatAtMs = reader.read(pidfile.file(), loadModifiedAt) ?? Infinity;
  const expiresAtMs = Math.max(beatAtMs, snapshot.atMs) + 2 * HEARTBEAT_MS;
  if (Date.now() >= expiresAtMs) return 'The sidecar, which connects to it, does not respond.';
  reader.wakeAt(expiresAtMs);
  return undefined;
}

function toNotes(name: string, {fault, warnings}: HostState): Note[] {
  const texts = fault ? [`@${name} is unreachable. ${fault}`] : warnings.map((text) => `@${name}: ${text}`);
  return texts.map((text, index) => ({id: `${HOST_NOTE_PREFIX}${name}:${index}`, level: 'warning', text}));
}
