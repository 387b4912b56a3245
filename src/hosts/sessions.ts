import fs from 'node:fs';
import type {UnnumberedSession} from '../core/session.ts';
import type {Check} from '../core/check.ts';
import type {Note} from '../core/board.ts';
import type {RemoteHost} from './model/command.ts';
import {asUnreachable, localize} from './model/localize.ts';
import type {Settings} from '../core/settings.ts';
import {plural} from '../core/text.ts';
import {type HostSnapshot, hostSnapshots} from './snapshots.ts';
import {directReader, type Reader, type ReadContext} from '../store/reader.ts';
import {pidfile, HEARTBEAT_MS} from '../store/sidecar/lifecycle.ts';

/** Every host's note has an id that starts so. */
export const HOST_NOTE = 'host:';

/** A host as this machine knows it now. */
interface HostView {
  /** Why it is unreachable; null while it is not. */
  fault: string | null;
  sessions: UnnumberedSession[];
  unattended: number;
  warnings: string[];
}

/** A live reader gives the same mirror until its file changes, so one host's change costs nothing for the others. */
const localized = new WeakMap<HostSnapshot, UnnumberedSession[]>();

/** The sessions of other machines, from the sidecar's mirrors. */
export function readHosts({reader, settings}: ReadContext): {
  sessions: UnnumberedSession[];
  unattended: number;
  notes: Note[];
} {
  const views = Object.entries(settings.hosts).map(([name, {command}]) => ({
    name,
    ...readHost({name, command}, reader),
  }));
  return {
    sessions: views.flatMap(({sessions}) => sessions),
    unattended: views.reduce((sum, {unattended}) => sum + unattended, 0),
    notes: views.flatMap((view) => notesOn(view.name, view)),
  };
}

/** How each link fares, for `hosts list` and `doctor`. */
export function checkHosts({hosts}: Settings): Check[] {
  return Object.entries(hosts).map(([name, {command}]) => {
    const {fault, sessions} = readHost({name, command}, directReader);
    return fault
      ? {name: `@${name}`, level: 'warning', text: `unreachable. ${fault}`}
      : {name: `@${name}`, level: 'ok', text: `connected, ${plural(sessions.length, 'session')}`};
  });
}

function readHost(host: RemoteHost, reader: Reader): HostView {
  const mirror = hostSnapshots.read(host.name, reader);
  if (!mirror) return {fault: 'There is no link to it yet.', sessions: [], unattended: 0, warnings: []};

  const sessions =
    localized.get(mirror) ?? mirror.sessions.map((session) => localize(host, session, mirror.offsetMs));
  localized.set(mirror, sessions);
  const fault = sidecarFault(mirror, reader) ?? mirror.fault;
  if (fault === null) return {fault, sessions, unattended: mirror.unattended, warnings: mirror.warnings};
  const unreachable = sessions.map((session) => asUnreachable(session, mirror.atMs));
  return {fault, sessions: unreachable, unattended: 0, warnings: []};
}

const loadTime = (file: string) => fs.statSync(file).mtimeMs;

/** A mirror holds only while its sidecar is there to say that the link was lost. */
function sidecarFault(mirror: HostSnapshot, reader: Reader): string | undefined {
  if (reader.liveness(mirror.sidecar) === 'dead') return 'The sidecar, which holds the link, is not running.';
  const beatAtMs = reader.read(pidfile.file(), loadTime) ?? Infinity;
  const lapsesAtMs = Math.max(beatAtMs, mirror.atMs) + 2 * HEARTBEAT_MS;
  if (Date.now() >= lapsesAtMs) return 'The sidecar, which holds the link, does not respond.';
  reader.wakeAt(lapsesAtMs);
  return undefined;
}

function notesOn(name: string, {fault, warnings}: HostView): Note[] {
  const texts = fault ? [`@${name} is unreachable. ${fault}`] : warnings.map((text) => `@${name}: ${text}`);
  return texts.map((text, index) => ({id: `${HOST_NOTE}${name}:${index}`, level: 'warning', text}));
}
