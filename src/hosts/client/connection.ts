import fs from 'node:fs';
import {applyChange} from '../model/changes.ts';
import type {RemoteHost} from '../model/command.ts';
import {MAX_STREAM_BYTES, MAX_STREAM_SIZE, type ServerMessage, SILENCE_MS} from '../model/protocol.ts';
import {concealShared, type SharedBoard, type SharedSession} from '../model/shared-session.ts';
import {SIZE_LIMITS} from '../../core/size-limits.ts';
import {MINUTE_MS, SECOND_MS} from '../../core/time.ts';
import {hostSnapshots} from '../snapshots.ts';
import {throttle} from '../../system/timing.ts';
import {processRef} from '../../system/process/process.ts';
import {logErrors, logFault} from '../../store/log.ts';
import {AnswerCourier} from './answers.ts';
import {connect, type Connection} from './transport.ts';
import {markKeeper} from './user-flags.ts';
import {backoffMs} from '../../core/backoff.ts';

const NOTHING: SharedBoard = {sessions: [], unattended: 0, warnings: []};
const MAX_RETRY_MS = MINUTE_MS;
/** A link that held this long starts its backoff anew. */
const STEADY_MS = 30 * SECOND_MS;
/** Every board reads each mirror that is written, so a large one is written less often. */
const MIRROR_BYTES_PER_MS = 4096;

/** Keeps one host connected, mirrors what it says, and passes on answers and marks. */
export class Link {
  readonly #host: RemoteHost;
  readonly #isStrict: boolean;
  readonly #courier: AnswerCourier;
  readonly #keepMarks: ReturnType<typeof markKeeper>;
  readonly #publisher = throttle(() => this.#publish());
  #connection: Connection | undefined;
  #retry: NodeJS.Timeout | undefined;
  #failures = 0;
  #board: SharedBoard;
  #bytes = 0;
  /** Null while the link is up. */
  #down: {fault: string; atMs: number} | null;
  #upAtMs = 0;
  #offsetMs: number;
  /** By the host's clock. */
  #heardAtMs = 0;
  /** When the mirror that was last found to be ours was written. It saves reading that at every heartbeat. */
  #checkedMirrorMs = 0;

  /** With `isStrict`, no conversation text is stored. */
  constructor(host: RemoteHost, isStrict: boolean) {
    this.#host = host;
    this.#isStrict = isStrict;
    this.#courier = new AnswerCourier(host.name);
    this.#keepMarks = markKeeper(host.name, (order) => this.#connection?.send(order));
    // Rows that an earlier sidecar knew keep their numbers and marks meanwhile.
    const earlier = hostSnapshots.read(host.name);
    this.#board = earlier ?? NOTHING;
    this.#offsetMs = earlier?.offsetMs ?? 0;
    this.#down = {fault: 'Connecting…', atMs: earlier?.fault ? earlier.atMs : Date.now()};
    this.#publisher.ask();
    this.#connect();
  }

  /** Passes on the answers and marks that were published on this machine. */
  deliver(): void {
    this.#attempt(() => {
      if (this.#down) return this.#courier.discard();
      const expiresAtMs = this.#heardAtMs + SILENCE_MS;
      this.#courier.forward(this.#board.sessions, (request, answer) =>
        this.#connection?.send({type: 'answer', request, answer, expiresAtMs}),
      );
      this.#keepMarks(this.#board.sessions, this.#offsetMs);
    });
  }

  stop(): void {
    clearTimeout(this.#retry);
    this.#connection?.close();
    this.#goDown('The link was closed.');
    this.#publisher.cancel();
  }

  #attempt<T>(work: () => T): T | undefined {
    return logErrors(`@${this.#host.name}`, work);
  }

  #connect(): void {
    this.#connection = connect(this.#host, {
      onReport: (report) => this.#hear(report),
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
    this.#connection = undefined;
    this.#down = {fault, atMs: this.#down?.atMs ?? Date.now()};
    // A request's input is kept only while it is known to be open.
    this.#board = {...NOTHING, sessions: this.#board.sessions.map((session) => ({...session, requests: []}))};
    this.#publisher.cancel();
    this.#publisher.ask();
    this.deliver();
  }

  #hear(report: ServerMessage): void {
    this.#heardAtMs = report.atMs;
    switch (report.type) {
      case 'snapshot':
        // It must be sure that no answer is left from before, so a failure here ends the link.
        this.#courier.discard();
        this.#take(applyChange(NOTHING, {...report, removed: []}));
        this.#down = null;
        this.#upAtMs = performance.now();
        this.#setClock(report.atMs);
        this.#attempt(() => this.#keepMarks(this.#board.sessions, this.#offsetMs, {isNewLink: true}));
        this.#publisher.ask();
        return this.#claim();
      case 'change':
        this.#take(applyChange(this.#board, report));
        return this.#publisher.ask();
      case 'heartbeat':
        if (this.#setClock(report.atMs) || !this.#isMirrored()) this.#publisher.ask();
        return this.#claim();
      case 'result':
        this.#attempt(() => this.#courier.settle(report.request, report.outcome));
    }
  }

  #take(board: SharedBoard): void {
    const bytes = JSON.stringify(board).length;
    if (board.sessions.length > SIZE_LIMITS.sessions || bytes > MAX_STREAM_BYTES)
      throw new Error(
        `It sent more than the limit of ${SIZE_LIMITS.sessions} sessions or ${MAX_STREAM_SIZE}.`,
      );
    this.#board = board;
    this.#bytes = bytes;
  }

  /** True when the offset changed. It moves in whole seconds, so that a link's jitter changes no row. */
  #setClock(hostNowMs: number): boolean {
    const measuredMs = Date.now() - hostNowMs;
    if (Math.abs(measuredMs - this.#offsetMs) <= SECOND_MS) return false;
    this.#offsetMs = Math.round(measuredMs / SECOND_MS) * SECOND_MS;
    return true;
  }

  /** Without its mirror the host raises no alerts here, so it must keep its own. */
  #claim(): void {
    if (this.#isMirrored()) this.#connection?.send({type: 'claim'});
  }

  /** The file may be gone or damaged, or a sidecar that was frozen and replaced may have had the last word. */
  #isMirrored(): boolean {
    const {name} = this.#host;
    const writtenAtMs = this.#attempt(
      () => fs.statSync(hostSnapshots.fileOf(name), {throwIfNoEntry: false})?.mtimeMs,
    );
    if (writtenAtMs === undefined) return false;
    if (writtenAtMs !== this.#checkedMirrorMs && hostSnapshots.read(name)?.sidecar.pid !== process.pid)
      return false;
    this.#checkedMirrorMs = writtenAtMs;
    return true;
  }

  /** Without a link, nothing tells when a request closes. An unreachable row shows no text but its title. */
  #toStored(session: SharedSession): SharedSession {
    if (this.#isStrict) return concealShared(session);
    return this.#down ? {...concealShared(session), title: session.title} : session;
  }

  #publish(): number {
    const {name} = this.#host;
    // Marks go first, or a session that is muted there could ring here.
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
      // On a full disk, the old mirror would go on showing states that no longer hold.
      this.#attempt(() => hostSnapshots.remove(name));
    }
    return Math.ceil(this.#bytes / MIRROR_BYTES_PER_MS);
  }
}
