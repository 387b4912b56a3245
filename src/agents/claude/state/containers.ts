import {defineRecords} from '../../../store/records.ts';
import type {Reader} from '../../../store/reader.ts';
import {listContainedProcesses, processRefSchema} from '../../../system/process/index.ts';
import type {BasicInputs} from './inputs.ts';

/** By session in a container: its process, by the pid that it has outside. */
const outerProcesses = defineRecords('live/containers', processRefSchema);

/** The sessions that this process has searched for and not found, such as those on a virtual machine. */
const notFound = new Set<string>();

/**
 * Finds which sessions from other pid namespaces have ended. Linux shows a container's processes to its host,
 * so one that was seen there and is gone is dead. One that was never seen may run elsewhere, and is left alone.
 */
export function findEndedInContainers(all: BasicInputs[], reader: Reader) {
  const foreign = all.filter(({processRef}) => reader.liveness(processRef) === 'foreign');
  const sessions = new Map(foreign.map(({id, processRef}) => [id, processRef]));
  const known = outerProcesses.readAll(reader);
  const ended = new Set<string>();
  const cleanups: (() => void)[] = [];
  let contained: ReturnType<typeof listContainedProcesses> | undefined;

  for (const [id, {pid, start}] of sessions) {
    const outer = known.get(id);
    if (outer && reader.liveness(outer) === 'dead') ended.add(id);
    if (outer || notFound.has(id)) continue;
    contained ??= listContainedProcesses();
    const found = contained.find(({innerPid, ref}) => innerPid === pid && ref.start === start);
    if (found) cleanups.push(() => outerProcesses.write(id, found.ref));
    else notFound.add(id);
  }
  for (const id of known.keys()) if (!sessions.has(id)) cleanups.push(() => outerProcesses.remove(id));
  for (const id of notFound) if (!sessions.has(id)) notFound.delete(id);
  return {ended, cleanups};
}
