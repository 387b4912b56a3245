import {randomUUID} from 'node:crypto';
import type {Answer, AgentRequest} from '../../../core/request.ts';
import {cleanLine} from '../../../core/text.ts';
import {livenessOf} from '../../../system/process/index.ts';
import {isOutdated, withChangedWarning} from '../../shared/outdated-context.ts';
import {withContext} from '../requests/describe.ts';
import {askFiles, type Mirror, mirrorFiles} from '../state/records.ts';
import {isHelperSource} from '../rollout/file.ts';
import {type Handed, readHanded} from './request.ts';
import {findListener} from './listener.ts';
import {readThread, type Status, terminalPortOf, type ThreadInfo} from './protocol.ts';
import {type Message, Refusal, type Rpc} from './rpc.ts';

type RpcId = NonNullable<Message['id']>;
type State = Pick<Mirror, 'status' | 'statusAtMs' | 'waiting' | 'waitingAtMs'>;
export type Snapshot = Omit<Mirror, 'home' | 'daemon' | 'link'>;

/** More questions than a thread ever has open at once. */
const REPLIES_KEPT = 20;

const ignoreRefusal = (error: unknown) => {
  if (!(error instanceof Refusal)) throw error;
};

/** One thread that the daemon has open. What it learns by itself, it reports through `onChange`. */
export class WatchedThread {
  readonly #id: string;
  readonly #rpc: Rpc;
  readonly #onChange: () => void;
  readonly #foundAtMs = Date.now();
  readonly #requests = new Map<RpcId, {message: Message; handed?: Handed | null; isAnswered?: true}>();
  #info: ThreadInfo | undefined;
  #state: State | undefined;
  #terminal: Mirror['terminal'];
  #terminalLostAtMs: number | null;
  #repliedIds: string[];
  #port: number | undefined;
  /** A queue of requests is one need, named by its first. */
  #episode: string | undefined;
  #isSubscribed = false;
  #work: Promise<void> = Promise.resolve();

  constructor(id: string, rpc: Rpc, onChange: () => void) {
    this.#id = id;
    this.#rpc = rpc;
    this.#onChange = onChange;
    // What an earlier connection found holds until this one has looked.
    const known = mirrorFiles.read(id);
    this.#terminal = known?.terminal ?? null;
    this.#terminalLostAtMs = known?.terminalLostAtMs ?? null;
    this.#repliedIds = known?.repliedIds ?? [];
  }

  setStatus({type, activeFlags = []}: Status): void {
    if (type === 'notLoaded') return;
    const isAsking = activeFlags.includes('waitingOnUserInput') ? 'question' : null;
    const waiting = activeFlags.includes('waitingOnApproval') ? 'approval' : isAsking;
    const before = this.#state;
    const nowMs = Date.now();
    if (before?.waiting && !waiting) this.#requests.clear();
    this.#state = {
      status: type,
      statusAtMs: before?.status === type ? before.statusAtMs : nowMs,
      waiting,
      waitingAtMs: (before?.waiting ?? null) === waiting ? (before?.waitingAtMs ?? 0) : nowMs,
    };
  }

  /** Each subscription replays the requests that are open. */
  addRequest(id: RpcId, message: Message): void {
    if (!this.#requests.has(id)) this.#requests.set(id, {message});
  }

  removeRequest(id: RpcId): void {
    // The status that ends the wait comes next, and until then this must not look like a request that we never got.
    if (this.#requests.delete(id) && this.#state?.waiting) this.#state.waitingAtMs = Date.now();
  }

  /** Asks the daemon for what is missing, one call after another so that none overtakes the last. */
  refresh(): Promise<void> {
    this.#work = this.#work.then(() => this.#catchUp().catch(ignoreRefusal));
    return this.#work;
  }

  async #catchUp(): Promise<void> {
    const threadId = this.#id;
    if (!this.#info) {
      const info = await readThread(this.#rpc, threadId);
      if (!this.#state) this.setStatus(info.status);
      // The daemon subscribes every client to a new subagent, unasked.
      this.#isSubscribed = info.sessionId !== threadId;
      this.#info = info;
    }
    if (!this.#isShown()) return;
    // A subscriber keeps a thread open after its user has quit.
    const isWanted = !!this.#state?.waiting || this.#requests.size > 0;
    if (isWanted !== this.#isSubscribed) {
      if (isWanted) await this.#rpc.call('thread/resume', {threadId, excludeTurns: true});
      else await this.#rpc.call('thread/unsubscribe', {threadId});
      this.#isSubscribed = isWanted;
    }
    this.#onChange();
  }

  /** Threads that only make up a title, or tidy Codex's memory, are no part of any session. */
  #isShown(): boolean {
    const info = this.#info;
    return !!info && !info.ephemeral && !(info.sessionId === this.#id && isHelperSource(info.source));
  }

  /** Finds the terminal that shows the thread now. */
  async locate(): Promise<void> {
    await this.#work;
    if (!this.#isShown() || this.#info?.sessionId !== this.#id) return;
    const port = await terminalPortOf(this.#rpc, this.#id);
    const isThere = this.#terminal !== null && livenessOf(this.#terminal.process) === 'alive';
    if (isThere && (port === undefined || port === this.#port)) return;
    const found = port === undefined ? 'unknown' : await findListener(port, this.#id);
    const isLost = found === 'gone' || (found === 'unknown' && this.#terminal !== null && !isThere);
    this.#port = port;
    this.#terminal = typeof found === 'string' ? null : found;
    this.#terminalLostAtMs = isLost ? (this.#terminalLostAtMs ?? Date.now()) : null;
    this.#onChange();
  }

  /** What there is to mirror, once the daemon has said which thread this is. */
  snapshot(): Snapshot | undefined {
    if (!this.#info || !this.#state || !this.#isShown()) return undefined;
    const {sessionId: rootId, cwd, path, model, agentRole} = this.#info;
    const subagent = rootId === this.#id ? null : cleanLine(agentRole ?? 'default', 80);
    const requests = [...this.#requests.values()].flatMap((entry) => {
      if (entry.handed === undefined) entry.handed = readHanded(entry.message, this.#asks(), cwd) ?? null;
      if (!entry.handed) return [];
      this.#episode ??= entry.handed.episode;
      return {
        episode: this.#episode,
        request: {...entry.handed.request, subagent, takesMessage: subagent === null},
      };
    });
    if (requests.length === 0) this.#episode = undefined;
    return {
      ...this.#state,
      rootId,
      cwd,
      rollout: path ?? null,
      model: model ? cleanLine(model, 80) : null,
      foundAtMs: this.#foundAtMs,
      requests,
      repliedIds: this.#repliedIds,
      terminal: this.#terminal,
      terminalLostAtMs: this.#terminalLostAtMs,
    };
  }

  #asks() {
    const asks = [...askFiles.readAll().values()].filter(({threadId}) => threadId === this.#id);
    return asks.toSorted((a, b) => a.request.openedAtMs - b.request.openedAtMs);
  }

  /** Delivers an answer, once, if its request is still open. Of two clients that answer, the daemon heeds the first. */
  async answer({id: requestId}: AgentRequest, answer: Answer): Promise<void> {
    const [id, entry] = [...this.#requests].find(([, {handed}]) => handed?.request.id === requestId) ?? [];
    if (id === undefined || !entry?.handed || entry.isAnswered) return;
    if (answer.decision === 'allow' && this.#replaceIfOutdated(entry.handed)) return;
    entry.isAnswered = true;
    // A refusal has no room for words, so they go ahead as a message that the model reads next.
    if (answer.decision === 'deny' && answer.message)
      await this.#say(answer.message, entry.handed.turnId).catch(ignoreRefusal);
    this.#rpc.reply(id, entry.handed.encode(answer));
  }

  /** If the request's files have changed, this shows it anew, under an id that no earlier answer names. */
  #replaceIfOutdated(handed: Handed): boolean {
    const {request} = handed;
    const {context} = this.#info ? withContext(request, this.#info.cwd) : request;
    if (!isOutdated(request.context, context)) return false;
    handed.request = {...request, id: randomUUID(), context: withChangedWarning(context)};
    this.#onChange();
    return true;
  }

  /** Replies to a question that let the turn go on. `turnId` is the turn that asked. */
  async reply(requestId: string, text: string, turnId: string): Promise<void> {
    const isRunning = this.#state?.status === 'active';
    try {
      await this.#say(text, isRunning ? turnId : undefined);
    } catch (error) {
      // The turn may have ended while the reply was on its way.
      if (!isRunning || !(error instanceof Refusal)) throw error;
      await this.#say(text);
    }
    this.#repliedIds = [...this.#repliedIds, requestId].slice(-REPLIES_KEPT);
    this.#onChange();
  }

  /** Sends the user's words into the turn that runs, or without one, starts a turn with them. */
  async #say(text: string, turnId?: string): Promise<void> {
    const params = {threadId: this.#id, input: [{type: 'text', text}]};
    if (turnId) await this.#rpc.call('turn/steer', {...params, expectedTurnId: turnId});
    else await this.#rpc.call('turn/start', params);
  }
}
