import * as z from 'zod/mini';
import {SECOND_MS} from '../../../core/time.ts';
import {waitUntil} from '../../../system/timing.ts';
import type {ThreadSnapshot} from '../state/records.ts';
import {expectShape, type Rpc, RpcRefusal} from './rpc.ts';

/** The daemon accepts a turn before it reports the thread as active. This is the longest wait for that report. */
const ACTIVE_WITHIN_MS = 5 * SECOND_MS;
const STORED_WITHIN_MS = 5 * SECOND_MS;

const turnSchema = z.lazy(() => z.object({id: z.string(), status: z.string()}));

/** Starts and stops the turns of one thread. */
export class ThreadTurns {
  /** A usage limit that ends one of these turns is not followed by an automatic prompt. */
  noContinueIds: string[];
  readonly #threadId: string;
  readonly #rpc: Rpc;
  readonly #onChange: () => void;
  #status: ThreadSnapshot['status'] | undefined;
  #isPreparing = false;
  #expectsActiveUntilMs = 0;
  #activeSinceMs = 0;

  constructor(threadId: string, rpc: Rpc, noContinueIds: string[], onChange: () => void) {
    this.#threadId = threadId;
    this.#rpc = rpc;
    this.noContinueIds = noContinueIds;
    this.#onChange = onChange;
  }

  setStatus(status: ThreadSnapshot['status']): void {
    if (status === 'active' && this.#status !== 'active') this.#activeSinceMs = Date.now();
    this.#status = status;
    if (status === 'active') this.#expectsActiveUntilMs = 0;
  }

  /** Whether the running turn began after that time. */
  hasStartedSince(atMs: number): boolean {
    return this.#status === 'active' && this.#activeSinceMs > atMs;
  }

  get hasFailed(): boolean {
    return this.#status === 'systemError';
  }

  /** We are starting a turn, and the daemon has not reported that turn yet. */
  get isStarting(): boolean {
    return this.#isPreparing || Date.now() < this.#expectsActiveUntilMs;
  }

  /** Whether a prompt would join a turn instead of starting one. */
  isBusy(): boolean {
    return this.isStarting || this.#status === 'active';
  }

  /** Keeps the thread busy while `work` prepares and starts a turn. */
  async whileStarting<T>(work: () => Promise<T>): Promise<T> {
    this.#isPreparing = true;
    return work().finally(() => (this.#isPreparing = false));
  }

  /** Starts a turn with this prompt, and gives the turn's id. */
  async start(text: string): Promise<string | undefined> {
    const result = await this.#begin('turn/start', {input: [{type: 'text', text}]});
    return z.object({turn: turnSchema}).safeParse(result).data?.turn.id;
  }

  async compact(): Promise<void> {
    await this.#begin('thread/compact/start', {});
  }

  /** Interrupts the running turn, and says whether there was one. A turn that has failed will not be continued. */
  async stop(): Promise<boolean> {
    const turn = await this.#readLast();
    if (turn?.status === 'failed') this.#forbidContinuing(turn.id);
    if (turn?.status !== 'inProgress') return false;
    await this.#rpc.call('turn/interrupt', {threadId: this.#threadId, turnId: turn.id});
    return true;
  }

  async wasInterrupted(): Promise<boolean> {
    const isInterrupted = async () => (await this.#readLast())?.status === 'interrupted';
    // The daemon reports an error before it has stored the turn's end, and until then lists the turn as interrupted.
    if (this.hasFailed) await waitUntil(async () => !(await isInterrupted()), STORED_WITHIN_MS);
    return isInterrupted();
  }

  /** Starts a turn after the one that failed, and says whether it did. Neither turn is continued after that. */
  async continueOnce(text: string): Promise<boolean> {
    const last = await this.#readLast();
    if (!last || this.noContinueIds.includes(last.id)) return false;
    // This is stored first, so that a crash cannot send the prompt twice.
    this.#forbidContinuing(last.id);
    if (last.status !== 'failed') return false;
    const startedId = await this.start(text);
    if (startedId) this.#forbidContinuing(startedId);
    return true;
  }

  #forbidContinuing(turnId: string): void {
    this.noContinueIds = [...this.noContinueIds.slice(-1), turnId];
    this.#onChange();
  }

  async #begin(method: string, params: object): Promise<unknown> {
    this.#expectsActiveUntilMs = Date.now() + ACTIVE_WITHIN_MS;
    try {
      return await this.#rpc.call(method, {threadId: this.#threadId, ...params});
    } catch (error) {
      this.#expectsActiveUntilMs = 0;
      throw error;
    }
  }

  async #readLast(): Promise<z.infer<typeof turnSchema> | undefined> {
    try {
      const params = {threadId: this.#threadId, limit: 1, itemsView: 'notLoaded'};
      const result = await this.#rpc.call('thread/turns/list', params);
      return expectShape(z.object({data: z.array(turnSchema)}), result, 'list of turns').data[0];
    } catch (error) {
      // The daemon refuses this call until the thread has had a prompt.
      if (error instanceof RpcRefusal && this.#status === 'idle') return undefined;
      throw error;
    }
  }
}
