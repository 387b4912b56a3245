import {randomUUID} from 'node:crypto';
import type {Answer, AgentRequest} from '../../../core/request.ts';
import {cleanLine} from '../../../core/text.ts';
import {livenessOf, fetchTerminalEnv, findPortListener, processRef} from '../../../system/process/index.ts';
import {run} from '../../../system/run.ts';
import {isOutdated, withChangedWarning} from '../../shared/outdated-context.ts';
import {withContext} from '../requests/describe.ts';
import {listPendingRequests, type ThreadSnapshot, snapshotFiles} from '../state/records.ts';
import {isHelperSource} from '../rollout/file.ts';
import {listTerminals} from '../state/process.ts';
import {type DaemonRequest, readDaemonRequest} from './request.ts';
import {readThread, type ThreadStatus, readTerminalPort, type ThreadInfo} from './protocol.ts';
import {type RpcMessage, RpcRefusal, type Rpc} from './rpc.ts';
import {ThreadTurns} from './turns.ts';

type RpcId = NonNullable<RpcMessage['id']>;
type State = Pick<ThreadSnapshot, 'status' | 'statusAtMs' | 'waiting' | 'waitingAtMs'>;
type DaemonThread = Omit<ThreadSnapshot, 'home' | 'daemon' | 'link'>;

/** More questions than a thread ever has open at once. */
const REPLIES_KEPT = 20;

const ignoreRefusal = (error: unknown) => {
  if (!(error instanceof RpcRefusal)) throw error;
};

/** One thread that the daemon has open. Changes that this class finds by its own calls are reported to `onChange`. */
export class WatchedThread {
  readonly turns: ThreadTurns;
  /** The first search for its terminal has not ended. */
  isNew = true;
  readonly #id: string;
  readonly #rpc: Rpc;
  readonly #onChange: () => void;
  readonly #foundAtMs = Date.now();
  readonly #requests = new Map<
    RpcId,
    {message: RpcMessage; parsed?: DaemonRequest | null; isAnswered?: true}
  >();
  #info: ThreadInfo | undefined;
  #state: State | undefined;
  #terminal: ThreadSnapshot['terminal'];
  #terminalLostAtMs: number | null;
  #repliedIds: string[];
  #port: number | undefined;
  /** A queue of requests is one need, so all of them share the first request's episode. */
  #episode: string | undefined;
  #isSubscribed = false;
  #work: Promise<void> = Promise.resolve();

  constructor(id: string, rpc: Rpc, onChange: () => void) {
    this.#id = id;
    this.#rpc = rpc;
    this.#onChange = onChange;
    // The terminal that an earlier connection found stays valid until `locate` runs.
    const known = snapshotFiles.read(id);
    this.#terminal = known?.terminal ?? null;
    this.#terminalLostAtMs = known?.terminalLostAtMs ?? null;
    this.#repliedIds = known?.repliedIds ?? [];
    this.turns = new ThreadTurns(id, rpc, known?.noContinueTurnIds ?? [], onChange);
  }

  setStatus({type, activeFlags = []}: ThreadStatus): void {
    if (type === 'notLoaded') return;
    this.turns.setStatus(type);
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
  addRequest(id: RpcId, message: RpcMessage): void {
    if (!this.#requests.has(id)) this.#requests.set(id, {message});
  }

  removeRequest(id: RpcId): void {
    // The status that ends the wait arrives next. Until then, the wait must not look like a request that we missed.
    if (this.#requests.delete(id) && this.#state?.waiting) this.#state.waitingAtMs = Date.now();
  }

  /** Fetches what is missing from the daemon. The calls are queued, so that they finish in order. */
  refresh(): Promise<void> {
    this.#work = this.#work.then(() => this.#catchUp().catch(ignoreRefusal));
    return this.#work;
  }

  async #catchUp(): Promise<void> {
    const threadId = this.#id;
    if (!this.#info) {
      const info = await readThread(this.#rpc, threadId);
      if (!this.#state) this.setStatus(info.status);
      // The daemon subscribes every client to a new subagent, unasked. A missed request shows that we connected later.
      const hasMissedRequest = !!this.#state?.waiting && this.#requests.size === 0;
      this.#isSubscribed = info.sessionId !== threadId && !hasMissedRequest;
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
  locate(): Promise<void> {
    return this.#locate().finally(() => (this.isNew = false));
  }

  async #locate(): Promise<void> {
    await this.#work;
    if (!this.#isShown() || this.#info?.sessionId !== this.#id) return;
    const port = await readTerminalPort(this.#rpc, this.#id);
    const isThere = this.#terminal !== null && livenessOf(this.#terminal.process) === 'alive';
    if (isThere && (port === undefined || port === this.#port)) return;
    // Off Linux the search runs `lsof`, and can find only a terminal with a new port.
    if (process.platform !== 'linux' && this.#terminalLostAtMs && port === this.#port) return;
    const found = port === undefined ? 'unknown' : await findListener(port, this.#id);
    const isLost = found === 'gone' || (found === 'unknown' && this.#terminal !== null && !isThere);
    this.#port = port;
    this.#terminal = typeof found === 'string' ? null : found;
    this.#terminalLostAtMs = isLost ? (this.#terminalLostAtMs ?? Date.now()) : null;
    this.#onChange();
  }

  /** The state to store. Undefined for a hidden thread, and until the daemon has described the thread. */
  snapshot(): DaemonThread | undefined {
    if (!this.#info || !this.#state || !this.#isShown()) return undefined;
    const {sessionId: rootId, cwd, path, model, agentRole} = this.#info;
    const subagent = rootId === this.#id ? null : cleanLine(agentRole ?? 'default', 80);
    const requests = [...this.#requests.values()].flatMap((entry) => {
      if (entry.parsed === undefined)
        entry.parsed = readDaemonRequest(entry.message, listPendingRequests(this.#id), cwd) ?? null;
      if (!entry.parsed) return [];
      this.#episode ??= entry.parsed.episode;
      return {
        episode: this.#episode,
        request: {...entry.parsed.request, subagent, takesMessage: subagent === null},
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
      noContinueTurnIds: this.turns.noContinueIds,
      terminal: this.#terminal,
      terminalLostAtMs: this.#terminalLostAtMs,
    };
  }

  /** Delivers an answer once, if its request is still open. If two clients answer, the daemon uses the first answer. */
  async answer({id: requestId}: AgentRequest, answer: Answer): Promise<void> {
    const [id, entry] = [...this.#requests].find(([, {parsed}]) => parsed?.request.id === requestId) ?? [];
    if (id === undefined || !entry?.parsed || entry.isAnswered) return;
    if (answer.decision === 'allow' && this.#replaceIfOutdated(entry.parsed)) return;
    entry.isAnswered = true;
    // A denial cannot carry text, so the text is sent first, as a message that the model reads next.
    if (answer.decision === 'deny' && answer.message)
      await this.#sendMessage(answer.message, entry.parsed.turnId).catch(ignoreRefusal);
    this.#rpc.reply(id, entry.parsed.encode(answer));
  }

  /**
   * If the request's files have changed, this shows the request again under a new id, so that no old answer applies.
   */
  #replaceIfOutdated(parsed: DaemonRequest): boolean {
    const {request} = parsed;
    const {context} = this.#info ? withContext(request, this.#info.cwd) : request;
    if (!isOutdated(request.context, context)) return false;
    parsed.request = {...request, id: randomUUID(), context: withChangedWarning(context)};
    this.#onChange();
    return true;
  }

  /** Replies to an async question. `turnId` is the turn that asked it. */
  async reply(requestId: string, text: string, turnId: string): Promise<void> {
    const isRunning = this.#state?.status === 'active';
    try {
      await this.#sendMessage(text, isRunning ? turnId : undefined);
    } catch (error) {
      // The turn may have ended while the reply was on its way.
      if (!isRunning || !(error instanceof RpcRefusal)) throw error;
      await this.#sendMessage(text);
    }
    this.#repliedIds = [...this.#repliedIds, requestId].slice(-REPLIES_KEPT);
    this.#onChange();
  }

  /** Sends the user's text to the running turn `turnId`. Without `turnId`, this starts a new turn. */
  async #sendMessage(text: string, turnId?: string): Promise<void> {
    const params = {threadId: this.#id, input: [{type: 'text', text}]};
    if (turnId) await this.#rpc.call('turn/steer', {...params, expectedTurnId: turnId});
    else await this.#rpc.call('turn/start', params);
  }
}

/** `gone`: nothing listens there. `unknown`: something does, or might, that cannot be named. */
type ListenerResult = NonNullable<ThreadSnapshot['terminal']> | 'gone' | 'unknown';

/** The terminal that listens on a loopback port. The port is looked up, never connected to. */
async function findListener(port: number, threadId: string): Promise<ListenerResult> {
  const pid = await findPortListener(port, () => listTerminals().map((each) => each.process.pid), run);
  if (typeof pid === 'number') return {process: processRef(pid), env: await fetchTerminalEnv(pid, run)};
  if (pid === 'unknown') return 'unknown';
  // A thread that is resumed while it still runs goes on naming its first terminal's port.
  const resumed = listTerminals().find(({args}) => args.includes('resume') && args.includes(threadId));
  return resumed ? {process: resumed.process, env: resumed.env} : 'gone';
}
