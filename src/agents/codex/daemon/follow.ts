import {isDeepStrictEqual} from 'node:util';
import {messageOf} from '../../../core/errors.ts';
import {concealRequest} from '../../../core/request.ts';
import {digest} from '../../../core/text.ts';
import {SECOND_MS} from '../../../core/time.ts';
import {health, reportHealth} from '../../../store/health.ts';
import {directReader, type Reader, type ReadContext} from '../../../store/reader.ts';
import {readSettings} from '../../../settings/read.ts';
import {livenessOf, processRef} from '../../../system/process/index.ts';
import {logErrors} from '../../../store/log.ts';
import type {Chore} from './tasks.ts';
import {type Mirror, mirrorFiles} from '../state/records.ts';
import {connect, type Connection} from './connection.ts';
import {createAnswerForwarder} from './answers.ts';
import type {Daemon} from './find.ts';
import {backoffMs} from '../../../core/backoff.ts';

const PART = 'codex-';
const FIRST_RETRY_MS = 200;
const LAST_RETRY_MS = 60 * SECOND_MS;
/** A daemon that is starting or stopping fails once or twice, which is no fault. */
const FAILURES_TO_REPORT = 3;
/** In case no notification tells that a thread which has lost its terminal has a new one. */
const RELOCATE_MS = 10 * SECOND_MS;

/** Keeps a connection to one daemon until stopped: mirrors its threads as files, and takes answers to them. */
export function follow(daemon: Daemon): Chore {
  const part = `${PART}${digest(daemon.home)}`;
  const self = processRef();
  const forwardAnswers = createAnswerForwarder();
  let current: Connection | undefined;
  let retry: NodeJS.Timeout | undefined;
  let failures = 0;
  let locatedAtMs = 0;
  let isStopped = false;

  function publish(connection: Connection, threadId: string, reader: Reader): Mirror | undefined {
    const thread = connection.threads.get(threadId);
    if (!thread) mirrorFiles.remove(threadId);
    const snapshot = thread?.snapshot();
    if (!snapshot) return undefined;
    const mirror = {...snapshot, home: daemon.home, daemon: daemon.process, link: self};
    if (readSettings(reader).settings.privacy === 'strict')
      mirror.requests = mirror.requests.map(({episode, request}) => ({
        episode,
        request: concealRequest(request),
      }));
    if (!isDeepStrictEqual(mirrorFiles.read(threadId, reader), mirror)) mirrorFiles.write(threadId, mirror);
    return mirror;
  }

  function open(): void {
    const openedAtMs = performance.now();
    const connection = connect(daemon, {
      onReady: () => logErrors('Codex link', () => health.remove(part)),
      onChange: (threadId) => logErrors('Codex link', () => publish(connection, threadId, directReader)),
      onEnd(error) {
        current = undefined;
        logErrors('Codex link', () => unlink(connection));
        if (isStopped || livenessOf(daemon.process) !== 'alive') return;
        failures = performance.now() - openedAtMs > LAST_RETRY_MS ? 1 : failures + 1;
        if (failures >= FAILURES_TO_REPORT)
          logErrors('Codex link', () => reportHealth(part, false, faultText(error)));
        retry = setTimeout(open, backoffMs(failures, FIRST_RETRY_MS, LAST_RETRY_MS));
      },
    });
    current = connection;
  }

  function update(look: ReadContext): void {
    const {reader, nowMs} = look;
    // Listed so that a new thread's first file starts a pass, in which its terminal comes to be watched.
    mirrorFiles.keys(reader);
    if (!current) return;
    const connection = current;
    logErrors('Codex link', () => forwardAnswers(connection, look));
    const isDue = Math.abs(nowMs - locatedAtMs) >= RELOCATE_MS;
    for (const [threadId, thread] of connection.threads) {
      const {terminal, terminalLostAtMs} =
        logErrors('Codex link', () => publish(connection, threadId, reader)) ?? {};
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
    logErrors('Codex link', () => health.remove(part));
  }

  open();
  return {update, stop};
}

/** Removes what a sidecar that was killed said of daemons that may be gone by now. */
export function forgetFaults(): void {
  for (const part of health.keys()) if (part.startsWith(PART)) health.remove(part);
}

/** The files stay, since a thread's terminal is still its terminal. */
function unlink({threads}: Connection): void {
  for (const threadId of threads.keys()) {
    const mirror = mirrorFiles.read(threadId);
    if (mirror) mirrorFiles.write(threadId, {...mirror, link: null, requests: []});
  }
}

function faultText(error: unknown): string {
  const reason = error === undefined ? 'it closed the connection' : messageOf(error);
  return `Answer Codex in its terminal: bellboard cannot use its daemon (${reason}).`;
}
