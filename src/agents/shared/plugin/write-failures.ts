// A plugin that cannot write its report leaves an empty file instead, which still fits on a full disk.
import fs from 'node:fs';
import type {Note} from '../../../core/board.ts';
import type {AgentInfo} from '../../../core/agent-info.ts';
import {bestEffort} from '../../../core/errors.ts';
import {statePath} from '../../../store/paths.ts';
import type {Reader} from '../../../store/reader.ts';
import type {Cleanup} from '../../../store/stored-text.ts';
import {removeFile} from '../../../system/files.ts';

const markerFile = (agent: string, pid: number) => statePath('live', agent, `${pid}.unsaved`);

export function markWriteFailure(agent: string): void {
  bestEffort(() => fs.writeFileSync(markerFile(agent, process.pid), '', {mode: 0o600}));
}

export function clearWriteFailure(agent: string): void {
  bestEffort(() => removeFile(markerFile(agent, process.pid)));
}

/** A warning for each process whose sessions are missing from the board. `reportingPids` have a report on file. */
export function findWriteFailures(
  {id, name}: AgentInfo,
  reportingPids: number[],
  reader: Reader,
): {notes: Note[]; cleanups: Cleanup[]} {
  const pids = reader
    .list(statePath('live', id))
    .flatMap((file) => Number(/^(\d+)\.unsaved$/.exec(file)?.[1]) || []);
  const ended = pids.filter((pid) => reader.liveness({pid, start: null, domain: null}) === 'dead');
  const missing = pids.filter((pid) => !ended.includes(pid) && !reportingPids.includes(pid));
  return {
    notes: missing.map((pid) => ({
      id: `unsaved-${pid}`,
      level: 'warning',
      text: `The disk is full, so ${name} (pid ${pid}) is not listed. Look at its terminal.`,
    })),
    cleanups: ended.map((pid) => () => removeFile(markerFile(id, pid))),
  };
}
