import {listWaitingReplies, takeReply, type WaitingReply, writeReceipt} from '../../../approvals/replies.ts';
import {whyRepliesAreOff} from '../../../approvals/settings.ts';
import {NEW_TURN, NO_TURN, UNCONFIRMED} from '../../../approvals/model/reply-status.ts';
import {findSlashCommand} from '../../../core/reply.ts';
import type {AgentSession} from '../../../core/session.ts';
import {log, logErrors} from '../../../store/log.ts';
import {directReader, type ReadContext} from '../../../store/reader.ts';
import {hasPassed} from '../../shared/session.ts';
import {source} from '../state/source.ts';
import type {DaemonConnection} from './connection.ts';
import {RpcRefusal} from './rpc.ts';
import type {ThreadTurns} from './turns.ts';

const RECHECK_MS = 100;

const CONTINUE_PROMPT = 'The usage limit has reset. Continue where you left off.';
const LEFT = 'Its terminal has left this conversation, so it was not sent.';
const STOPPED = 'The turn was stopped while the reply waited, so it was not sent.';
const DISCONNECTED = "The connection to Codex's daemon ended while the reply waited, so it was not sent.";

/** A reply that was taken, and that Codex has not been given yet. */
interface QueuedReply {
  id: string;
  text: string;
  /** A turn was running when it came. */
  hasWaited: boolean;
}

/**
 * Delivers replies and stops over one connection. A reply to a busy thread waits here, in memory, because both of
 * the daemon's own ways are unsafe: text that joins a running turn is lost on an interrupt, and text in the daemon's
 * queue runs unannounced when a closed session is resumed.
 */
export class ReplyDeliverer {
  readonly #connection: DaemonConnection;
  /** By thread id, the oldest first. No list is empty. */
  readonly #queues = new Map<string, QueuedReply[]>();

  constructor(connection: DaemonConnection) {
    this.#connection = connection;
  }

  update(context: ReadContext): void {
    const {threads} = this.#connection;
    const {reader, settings, nowMs} = context;
    const waiting = listWaitingReplies(reader).filter(({conversationId}) => threads.has(conversationId));
    const hasReplies = waiting.length > 0 || this.#queues.size > 0;
    const mayContinue =
      settings.replies.continueAfterLimit && [...threads.values()].some(({turns}) => turns.hasFailed);
    if (!hasReplies && !mayContinue) return;
    // A thread that has just opened may be the `/new` that replaces another in its terminal.
    if ([...threads.values()].some(({isNew}) => isNew)) return reader.wakeAt(nowMs + RECHECK_MS);
    if (hasReplies) this.#deliver(waiting, context);
    if (mayContinue) this.#continueDue(context);
  }

  #deliver(waiting: WaitingReply[], context: ReadContext): void {
    // The live reader may not have heard yet of the snapshots that this process has just written.
    const sessions = findRows({...context, reader: directReader});
    const whyOff = whyRepliesAreOff(context.settings);
    for (const reply of waiting) this.#take(reply, sessions.get(reply.conversationId), whyOff);
    for (const threadId of this.#queues.keys()) {
      const session = sessions.get(threadId);
      const turns = this.#connection.threads.get(threadId)?.turns;
      const whyNot = whyOff ?? (session ? session.whyNoReply : LEFT);
      if (whyNot || !turns) this.#refuseQueue(threadId, whyNot ?? LEFT);
      else if (!turns.isBusy()) this.#sendNext(threadId, turns);
      // No file changes when a start fails, and the next reply must not wait for ever then.
      if (turns?.isStarting) context.reader.wakeAt(context.nowMs + RECHECK_MS);
    }
  }

  #continueDue(context: ReadContext): void {
    const sessions = findRows(context);
    for (const [threadId, {turns}] of this.#connection.threads) {
      const continuesAtMs = sessions.get(threadId)?.continuesAtMs;
      if (!continuesAtMs || !hasPassed(continuesAtMs, context) || turns.isBusy()) continue;
      this.#connection.guard(turns.whileStarting(() => continueAfterLimit(turns)));
    }
  }

  /** No reply waits for the next connection. */
  stop(): void {
    for (const threadId of this.#queues.keys()) this.#refuseQueue(threadId, DISCONNECTED);
  }

  #take(reply: WaitingReply, session: AgentSession | undefined, whyOff: string | null): void {
    const {id, content, conversationId: threadId} = reply;
    const turns = this.#connection.threads.get(threadId)?.turns;
    if (!turns || !takeReply(reply, session?.conversationId ?? null) || !session) return;
    if (whyOff) return writeReceipt(id, 'refused', whyOff);
    if (content.kind === 'stop') {
      if (turns.hasStartedSince(reply.sentAtMs)) return writeReceipt(id, 'refused', NEW_TURN);
      this.#refuseQueue(threadId, STOPPED);
      return this.#report(id, async () => {
        const wasRunning = await turns.stop();
        return wasRunning || session.continuesAtMs !== null ? null : NO_TURN;
      });
    }

    const queue = this.#queues.get(threadId) ?? [];
    const hasWaited = queue.length > 0 || turns.isBusy();
    const isOutdated = content.episode !== undefined && (hasWaited || content.episode !== session.episode);
    const refusal = isOutdated ? NEW_TURN : explainCommand(content.text);
    if (refusal) return writeReceipt(id, 'refused', refusal);
    if (hasWaited) writeReceipt(id, 'queued');
    this.#queues.set(threadId, [...queue, {id, text: content.text, hasWaited}]);
  }

  #sendNext(threadId: string, turns: ThreadTurns): void {
    const [next, ...rest] = this.#queues.get(threadId) ?? [];
    if (rest.length > 0) this.#queues.set(threadId, rest);
    else this.#queues.delete(threadId);
    if (!next) return;
    this.#report(next.id, () =>
      turns.whileStarting(async () => {
        if (next.hasWaited && (await turns.wasInterrupted())) {
          this.#refuseQueue(threadId, STOPPED);
          return STOPPED;
        }
        await (next.text.trim() === '/compact' ? turns.compact() : turns.start(next.text));
        return null;
      }),
    );
  }

  /** Writes the receipt for `deliver`, which resolves to the reason for a refusal, or to null. */
  #report(id: string, deliver: () => Promise<string | null>): void {
    this.#connection.guard(
      deliver().then(
        (reason) => finish(id, reason),
        (error: unknown) => {
          // Codex's own reason is left out, since it may quote the conversation.
          if (error instanceof RpcRefusal) return finish(id, 'Codex refused it. Try it in its terminal.');
          finish(id, UNCONFIRMED);
          throw error;
        },
      ),
    );
  }

  #refuseQueue(threadId: string, reason: string): void {
    for (const {id} of this.#queues.get(threadId) ?? []) finish(id, reason);
    this.#queues.delete(threadId);
  }
}

/** By thread id. After `/new` or `/quit` the daemon keeps a thread open, and only the rows tell that the user has left it. */
function findRows(context: ReadContext): Map<string | null, AgentSession> {
  return new Map(source(context).sessions.map((session) => [session.conversationId, session]));
}

async function continueAfterLimit(turns: ThreadTurns): Promise<void> {
  try {
    const didStart = await turns.continueOnce(CONTINUE_PROMPT);
    if (didStart) log('answer', 'A Codex session was continued after its usage limit.');
  } catch (error) {
    if (!(error instanceof RpcRefusal)) throw error;
    log('fault', 'Codex refused to continue a session after its usage limit.');
  }
}

function finish(id: string, refusal: string | null): void {
  logErrors('Codex connection', () => writeReceipt(id, refusal ? 'refused' : 'delivered', refusal));
}

/** Codex's terminal runs slash commands and `!` commands itself. The daemon would give them to the model as text. */
function explainCommand(reply: string): string | undefined {
  const text = reply.trim();
  if (text.startsWith('!')) return "A ! command runs only in Codex's terminal, so it was not sent.";
  const command = findSlashCommand(text);
  if (!command || text === '/compact') return undefined;
  if (command === '/compact') return "Codex's /compact takes no text after it, so it was not sent.";
  return "Of Codex's commands, only /compact works from here. Type the others in its terminal.";
}
