import {isDeepStrictEqual} from 'node:util';
import {messageOf} from '../../../core/errors.ts';
import {digest} from '../../../core/text.ts';
import {SECOND_MS} from '../../../core/time.ts';
import {health, reportHealth} from '../../../store/health.ts';
import {directReader, type Reader, type ReadContext} from '../../../store/reader.ts';
import {readSettings} from '../../../settings/read.ts';
import {livenessOf, processRef} from '../../../system/process/index.ts';
import {logErrors} from '../../../store/log.ts';
import type {SidecarTask} from './tasks.ts';
import {concealEntry, snapshotFiles} from '../state/records.ts';
import {connect, type DaemonConnection} from './connection.ts';
import {createAnswerForwarder} from './answers.ts';
import {ReplyDeliverer} from './replies.ts';
import type {Daemon} from './find.ts';
import {backoffMs} from '../../../core/backoff.ts';

const PART = 'codex-';
const FIRST_RETRY_MS = 200;
const LAST_RETRY_MS = 60 * SECOND_MS;
/** A daemon that is starting or stopping fails once or twice, which is not worth a report. */
const FAILURES_TO_REPORT = 3;
/** How often to search for a lost terminal, in case no notification announces a new one. */
const RELOCATE_MS = 10 * SECOND_MS;

const attempt = <T>(step: () => T) => logErrors('Codex connection', step);

/** Stays connected to one daemon until stopped, stores a snapshot of each thread, and forwards answers and replies. */
export function followDaemon(daemon: Daemon): SidecarTask {
  const part = `${PART}${digest(daemon.configDir)}`;
  const self = processRef();
  const forwardAnswers = createAnswerForwarder();
  let current: DaemonConnection | undefined;
  let replies: ReplyDeliverer | undefined;
  let retry: NodeJS.Timeout | undefined;
  let failures = 0;
  let locatedAtMs = 0;
  let isStopped = false;

  function writeSnapshot(connection: DaemonConnection, threadId: string, reader: Reader) {
    const thread = connection.threads.get(threadId);
    if (!thread) snapshotFiles.remove(threadId);
    const state = thread?.snapshot();
    if (!state) return undefined;
    const snapshot = {...state, home: daemon.configDir, daemon: daemon.process, link: self};
    if (readSettings(reader).settings.privacy === 'strict')
      snapshot.requests = snapshot.requests.map(concealEntry);
    if (!isDeepStrictEqual(snapshotFiles.read(threadId, reader), snapshot))
      snapshotFiles.write(threadId, snapshot);
    return snapshot;
  }

  function open(): void {
    const openedAtMs = performance.now();
    const connection = connect(daemon, {
      onReady: () => attempt(() => health.remove(part)),
      onChange: (threadId) => attempt(() => writeSnapshot(connection, threadId, directReader)),
      onEnd(error) {
        current = undefined;
        replies?.stop();
        attempt(() => markDisconnected(connection));
        if (isStopped || livenessOf(daemon.process) !== 'alive') return;
        failures = performance.now() - openedAtMs > LAST_RETRY_MS ? 1 : failures + 1;
        if (failures >= FAILURES_TO_REPORT) attempt(() => reportHealth(part, false, faultText(error)));
        retry = setTimeout(open, backoffMs(failures, FIRST_RETRY_MS, LAST_RETRY_MS));
      },
    });
    current = connection;
    replies = new ReplyDeliverer(connection);
  }

  function update(context: ReadContext): void {
    const {reader, nowMs} = context;
    // Listing the snapshots makes a new thread's first file start a tick, which then watches that thread's terminal.
    snapshotFiles.keys(reader);
    if (!current) return;
    const connection = current;
    attempt(() => forwardAnswers(connection, context));
    attempt(() => replies?.update(context));
    const isDue = Math.abs(nowMs - locatedAtMs) >= RELOCATE_MS;
    for (const [threadId, thread] of connection.threads) {
      const {terminal, terminalLostAtMs} = attempt(() => writeSnapshot(connection, threadId, reader)) ?? {};
      const isLost = terminal ? reader.liveness(terminal.process) === 'dead' : !!terminalLostAtMs;
      if (isLost && isDue) {
        locatedAtMs = nowMs;
        connection.guard(thread.locate());
      }
      if (isLost) reader.wakeAt(locatedAtMs + RELOCATE_MS);
    }
  }

  function stop(): void {
    isStopped = true;
    clearTimeout(retry);
    current?.close();
    attempt(() => health.remove(part));
  }

  open();
  return {update, stop};
}

/** Removes the faults that a killed sidecar left behind, since their daemons may be gone by now. */
export function clearDaemonFaults(): void {
  for (const part of health.keys()) if (part.startsWith(PART)) health.remove(part);
}

/** The snapshots are kept, because the terminal that each one names is still valid. */
function markDisconnected({threads}: DaemonConnection): void {
  for (const threadId of threads.keys()) {
    const snapshot = snapshotFiles.read(threadId);
    if (snapshot) snapshotFiles.write(threadId, {...snapshot, link: null, requests: []});
  }
}

function faultText(error: unknown): string {
  const reason = error === undefined ? 'it closed the connection' : messageOf(error);
  return `Answer Codex in its terminal: bellboard cannot use its daemon (${reason}).`;
}
