import fs from 'node:fs';
import {
  applyBoardChange,
  MAX_STREAM_BYTES,
  MAX_STREAM_SIZE,
  type ServerMessage,
  SILENCE_MS,
} from '../model/protocol.ts';
import type {RemoteHost} from '../model/command.ts';
import {concealShared, type SharedBoard, type SharedSession} from '../model/shared-session.ts';
import {SIZE_LIMITS} from '../../core/size-limits.ts';
import {MINUTE_MS, SECOND_MS} from '../../core/time.ts';
import {hostSnapshots} from '../snapshots.ts';
import {throttle} from '../../system/timing.ts';
import {processRef} from '../../system/process/index.ts';
import {logErrors, logFault} from '../../store/log.ts';
import {HostAnswerForwarder} from './answers.ts';
import {HostReplyForwarder} from './replies.ts';
import {openTransport, type Transport} from './transport.ts';
import {createFlagSync} from './user-flags.ts';
import {backoffMs} from '../../core/backoff.ts';

const EMPTY_BOARD: SharedBoard = {sessions: [], unattended: 0, warnings: []};
const MAX_RETRY_MS = MINUTE_MS;
/** After a connection has lasted this long, the backoff starts again. */
const STEADY_MS = 30 * SECOND_MS;
/** Every open board reads each snapshot that is written, so a large snapshot is written less often. */
const SNAPSHOT_BYTES_PER_MS = 4096;

/** Keeps one host connected, stores its snapshot, and forwards answers, replies and user flags to it. */
export class HostConnection {
  readonly #host: RemoteHost;
  readonly #isStrict: boolean;
  readonly #answers: HostAnswerForwarder;
  readonly #replies: HostReplyForwarder;
  readonly #syncFlags: ReturnType<typeof createFlagSync>;
  readonly #writer = throttle(() => this.#writeSnapshot());
  #transport: Transport | undefined;
  #retry: NodeJS.Timeout | undefined;
  #failures = 0;
  #board: SharedBoard;
  #bytes = 0;
  /** Null while connected. */
  #down: {fault: string; atMs: number} | null;
  #upAtMs = 0;
  #offsetMs: number;
  /** By the host's clock. */
  #receivedAtMs = 0;
  /** The modification time of the last snapshot that proved to be ours, so that not every heartbeat reads the file. */
  #checkedSnapshotMs = 0;

  /** With `isStrict`, no conversation text is stored. */
  constructor(host: RemoteHost, isStrict: boolean) {
    this.#host = host;
    this.#isStrict = isStrict;
    this.#answers = new HostAnswerForwarder(host.name);
    this.#replies = new HostReplyForwarder(host.name);
    this.#syncFlags = createFlagSync(host.name, (message) => this.#transport?.send(message));
    // Until the connection is up, the rows that an earlier sidecar stored keep their numbers and flags.
    const earlier = hostSnapshots.read(host.name);
    this.#board = earlier ?? EMPTY_BOARD;
    this.#offsetMs = earlier?.offsetMs ?? 0;
    this.#down = {fault: 'Connecting…', atMs: earlier?.fault ? earlier.atMs : Date.now()};
    this.#writer.ask();
    this.#connect();
  }

  /** Forwards the answers and user flags that were set on this machine. */
  deliver(): void {
    this.#attempt(() => {
      if (this.#down) return this.#answers.discard();
      const expiresAtMs = this.#receivedAtMs + SILENCE_MS;
      this.#answers.forward(this.#board.sessions, (request, answer) =>
        this.#transport?.send({type: 'answer', request, answer, expiresAtMs}),
      );
      this.#syncFlags(this.#board.sessions, this.#offsetMs);
    });
  }

  /** Forwards the replies and stops that were sent on this machine, or refuses them with `whyOff`. */
  deliverReplies(whyOff: string | null): void {
    this.#attempt(() => {
      if (whyOff) this.#replies.refuseWaiting(whyOff);
      else if (this.#down) this.#replies.discard();
      else
        this.#replies.forward(this.#board.sessions, this.#offsetMs, (message) =>
          this.#transport?.send(message),
        );
    });
  }

  stop(): void {
    clearTimeout(this.#retry);
    this.#transport?.close();
    this.#goDown('The connection was closed.');
    this.#writer.cancel();
  }

  #attempt<T>(work: () => T): T | undefined {
    return logErrors(`@${this.#host.name}`, work);
  }

  #connect(): void {
    this.#transport = openTransport(this.#host, {
      onMessage: (message) => this.#receive(message),
      onLost: (fault) => this.#reconnect(fault),
    });
  }

  #reconnect(fault: string): void {
    if (!this.#down && performance.now() - this.#upAtMs > STEADY_MS) this.#failures = 0;
    if (fault !== this.#down?.fault) logFault(`@${this.#host.name}`, fault);
    this.#goDown(fault);
    const delayMs = backoffMs(++this.#failures, SECOND_MS, MAX_RETRY_MS);
    this.#retry = setTimeout(() => this.#connect(), delayMs);
  }

  #goDown(fault: string): void {
    this.#transport = undefined;
    this.#down = {fault, atMs: this.#down?.atMs ?? Date.now()};
    // A request's input is kept only while it is known to be open.
    const sessions = this.#board.sessions.map((session) => ({...session, requests: []}));
    this.#board = {...EMPTY_BOARD, sessions};
    this.#writer.cancel();
    this.#writer.ask();
    this.deliver();
    this.#attempt(() => this.#replies.discard());
  }

  #receive(message: ServerMessage): void {
    this.#receivedAtMs = message.atMs;
    switch (message.type) {
      case 'snapshot':
        // No answer may be left from an earlier connection, so an error here ends this connection.
        this.#answers.discard();
        this.#setBoard(applyBoardChange(EMPTY_BOARD, {...message, removed: []}));
        this.#down = null;
        this.#upAtMs = performance.now();
        this.#setClock(message.atMs);
        this.#attempt(() => this.#syncFlags(this.#board.sessions, this.#offsetMs, {isNewConnection: true}));
        this.#writer.ask();
        return this.#claimAlerts();
      case 'change':
        this.#setBoard(applyBoardChange(this.#board, message));
        return this.#writer.ask();
      case 'heartbeat':
        if (this.#setClock(message.atMs) || !this.#hasSnapshot()) this.#writer.ask();
        return this.#claimAlerts();
      case 'result':
        return this.#attempt(() => this.#answers.settle(message.request, message.outcome));
      case 'receipt':
        return this.#attempt(() => this.#replies.settle(message));
      case 'conversation':
      // Only a board's own connection asks for conversations.
    }
  }

  #setBoard(board: SharedBoard): void {
    const bytes = JSON.stringify(board).length;
    if (board.sessions.length > SIZE_LIMITS.sessions || bytes > MAX_STREAM_BYTES)
      throw new Error(
        `It sent more than the limit of ${SIZE_LIMITS.sessions} sessions or ${MAX_STREAM_SIZE}.`,
      );
    this.#board = board;
    this.#bytes = bytes;
  }

  /** Returns whether the offset changed. It moves in whole seconds, so that network jitter changes no row. */
  #setClock(hostNowMs: number): boolean {
    const measuredMs = Date.now() - hostNowMs;
    if (Math.abs(measuredMs - this.#offsetMs) <= SECOND_MS) return false;
    this.#offsetMs = Math.round(measuredMs / SECOND_MS) * SECOND_MS;
    return true;
  }

  /** Without a stored snapshot this machine cannot alert for the host, so the host must keep its own alerts. */
  #claimAlerts(): void {
    if (this.#hasSnapshot()) this.#transport?.send({type: 'claim'});
  }

  /** The file may be missing or damaged, or a sidecar that was frozen and replaced may have overwritten it. */
  #hasSnapshot(): boolean {
    const {name} = this.#host;
    const writtenAtMs = this.#attempt(
      () => fs.statSync(hostSnapshots.fileOf(name), {throwIfNoEntry: false})?.mtimeMs,
    );
    if (writtenAtMs === undefined) return false;
    if (writtenAtMs !== this.#checkedSnapshotMs && hostSnapshots.read(name)?.sidecar.pid !== process.pid)
      return false;
    this.#checkedSnapshotMs = writtenAtMs;
    return true;
  }

  /** While disconnected, nothing says when a request closes, so no text is kept but the row's name and title. */
  #toStored(session: SharedSession): SharedSession {
    if (this.#isStrict) return concealShared(session);
    return this.#down ? {...concealShared(session), name: session.name, title: session.title} : session;
  }

  #writeSnapshot(): number {
    const {name} = this.#host;
    // Flags are copied first, or a session that is muted on the host could raise an alert here.
    if (!this.#down) this.deliver();
    try {
      hostSnapshots.write(name, {
        sidecar: processRef(),
        fault: this.#down?.fault ?? null,
        atMs: this.#down?.atMs ?? Date.now(),
        offsetMs: this.#offsetMs,
        sessions: this.#board.sessions.map((session) => this.#toStored(session)),
        unattended: this.#board.unattended,
        warnings: this.#board.warnings,
      });
    } catch (error) {
      logFault(`@${name}`, error);
      // On a full disk, the old snapshot would go on showing outdated states.
      this.#attempt(() => hostSnapshots.remove(name));
    }
    return Math.ceil(this.#bytes / SNAPSHOT_BYTES_PER_MS);
  }
}
