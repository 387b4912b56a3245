import {idPrefix, localId} from '../model/localize.ts';
import type {RemoteOutcome} from '../model/protocol.ts';
import type {SharedSession} from '../model/shared-session.ts';
import type {Answer} from '../../core/request.ts';
import {answers} from '../../approvals/answers.ts';
import {log} from '../../store/log.ts';

const FAILURES = {
  lost: 'came after another answer',
  refused: 'was refused there',
  late: 'arrived too late, and had no effect',
};

/** Forwards the answers that are given on this machine to one host. */
export class HostAnswerForwarder {
  readonly #hostName: string;
  /** By local request id: whether the host has said what became of the answer. */
  readonly #forwarded = new Map<string, boolean>();

  constructor(hostName: string) {
    this.#hostName = hostName;
  }

  /** Sends each new answer once, under the host's own id for its request. */
  forward(sessions: SharedSession[], send: (request: string, answer: Answer) => void): void {
    const published = this.#published();
    for (const id of this.#forwarded.keys()) if (!published.includes(id)) this.#forwarded.delete(id);
    const open = sessions.flatMap(({requests}) => requests);
    for (const id of published.filter((key) => !this.#forwarded.has(key))) {
      const request = open.find((each) => localId(this.#hostName, each.id) === id);
      const answer = answers.read(id)?.answer;
      if (!request || !answer) continue;
      this.#forwarded.set(id, false);
      send(request.id, answer);
    }
  }

  /** Records the host's result. An answer that decided nothing is removed, so that the row does not say "sent". */
  settle(request: string, outcome: RemoteOutcome): void {
    const id = localId(this.#hostName, request);
    if (this.#forwarded.get(id) !== false) return;
    this.#forwarded.set(id, true);
    if (outcome !== 'sent') this.#drop(id, FAILURES[outcome]);
  }

  /** Drops every answer, since an answer must not wait for a reconnection. */
  discard(): void {
    for (const id of this.#published()) {
      if (this.#forwarded.get(id)) answers.remove(id);
      else this.#drop(id, 'was lost with the connection, and is not sent again');
    }
    this.#forwarded.clear();
  }

  #drop(id: string, why: string): void {
    answers.remove(id);
    this.#forwarded.delete(id);
    log('answer', `An answer for @${this.#hostName} ${why}.`);
  }

  #published(): string[] {
    const prefix = idPrefix(this.#hostName);
    return answers.keys().filter((key) => key.startsWith(prefix));
  }
}
