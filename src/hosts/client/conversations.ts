// A board fetches a host's conversations over a connection of its own, so that they never pass through a file.
import {backoffMs} from '../../core/backoff.ts';
import type {ConversationResult} from '../../core/conversation.ts';
import {MINUTE_MS, SECOND_MS} from '../../core/time.ts';
import {readSettings} from '../../settings/read.ts';
import {watchWith} from '../../store/live-reader.ts';
import type {RemoteHost} from '../model/command.ts';
import {localId} from '../model/localize.ts';
import type {ServerMessage} from '../model/protocol.ts';
import {fitConversation} from '../model/shared-conversation.ts';
import type {SharedSession} from '../model/shared-session.ts';
import {openTransport, type Transport} from './transport.ts';

/** How long a connection outlives its last watch, so that moving through the rows does not log in each time. */
const KEEP_OPEN_MS = MINUTE_MS;

interface Watch {
  /** The session's id on this machine. */
  sessionId: string;
  turnCount: number;
  onChange: (result: ConversationResult) => void;
}

/** By the host's name and command. */
const connections = new Map<string, ConversationConnection>();

/** Like `watchConversation`, for a session on a host. The first result arrives once the host has answered. */
export function watchHostConversation(hostName: string, watch: Watch): {stop(): void} {
  let current: {key: string; stop?(): void} | undefined;
  const settingsWatch = watchWith((reader) => {
    const {privacy, hosts} = readSettings(reader).settings;
    const host = {name: hostName, command: hosts[hostName]?.command};
    let problem = Object.hasOwn(hosts, hostName) ? undefined : `@${hostName} is no longer one of your hosts.`;
    if (privacy === 'strict') problem = 'Conversations are not shown under strict privacy.';
    const key = problem ?? JSON.stringify(host);
    if (key === current?.key) return;
    current?.stop?.();
    current = {key};
    if (problem) return watch.onChange({problem});
    const connection =
      connections.get(key) ?? new ConversationConnection(host, () => connections.delete(key));
    connections.set(key, connection);
    current.stop = connection.add(watch);
  });
  return {
    stop() {
      settingsWatch.stop();
      current?.stop?.();
    },
  };
}

class ConversationConnection {
  readonly #host: RemoteHost;
  readonly #onClose: () => void;
  readonly #watches = new Map<string, Watch>();
  #transport: Transport | undefined;
  /** By local id. Undefined while the connection is down. */
  #sessions: Map<string, Pick<SharedSession, 'id' | 'conversationId'>> | undefined;
  #whyDown: string;
  #lastId = 0;
  #failures = 0;
  #retry: NodeJS.Timeout | undefined;
  #closeTimer: NodeJS.Timeout | undefined;

  constructor(host: RemoteHost, onClose: () => void) {
    this.#host = host;
    this.#onClose = onClose;
    this.#whyDown = `Fetching the conversation from @${host.name}…`;
    this.#connect();
  }

  /** Returns the function that ends the watch. */
  add(watch: Watch): () => void {
    const id = String(++this.#lastId);
    clearTimeout(this.#closeTimer);
    this.#watches.set(id, watch);
    this.#request(id, watch);
    return () => {
      if (!this.#watches.delete(id)) return;
      if (this.#sessions) this.#transport?.send({type: 'unwatch', id});
      if (this.#watches.size === 0) this.#closeTimer = setTimeout(() => this.#close(), KEEP_OPEN_MS);
    };
  }

  #request(id: string, {sessionId, turnCount, onChange}: Watch): void {
    const session = this.#sessions?.get(sessionId);
    if (!this.#sessions) onChange({problem: this.#whyDown});
    else if (!session) onChange({problem: 'The session has ended.'});
    else if (session.conversationId === undefined)
      onChange({problem: `Upgrade bellboard on @${this.#host.name} to read its conversations.`});
    else this.#transport?.send({type: 'watch', id, session: session.id, turnCount});
  }

  #connect(): void {
    this.#transport = openTransport(this.#host, {
      onMessage: (message) => this.#receive(message),
      onLost: (fault) => this.#reconnect(fault),
    });
  }

  #receive(message: ServerMessage): void {
    if (message.type === 'conversation') {
      this.#failures = 0;
      return this.#watches.get(message.id)?.onChange(fitConversation(message.conversation));
    }
    if (message.type !== 'snapshot' && message.type !== 'change') return;
    const before = this.#sessions;
    const sessions = new Map(before);
    const toLocal = (id: string) => localId(this.#host.name, id);
    for (const {id, conversationId} of message.sessions) sessions.set(toLocal(id), {id, conversationId});
    if (message.type === 'change') for (const id of message.removed) sessions.delete(toLocal(id));
    this.#sessions = sessions;
    // The sidecar's connection can tell the board of a new session before this one hears of it.
    for (const [id, watch] of this.#watches) {
      const hasAppeared = !before?.has(watch.sessionId) && sessions.has(watch.sessionId);
      if (!before || hasAppeared) this.#request(id, watch);
    }
  }

  #reconnect(fault: string): void {
    this.#transport = undefined;
    this.#sessions = undefined;
    if (this.#watches.size === 0) return this.#close();
    this.#whyDown = `The conversation could not be fetched from @${this.#host.name}. ${fault}`;
    this.#retry = setTimeout(() => this.#connect(), backoffMs(++this.#failures, SECOND_MS, MINUTE_MS));
    for (const [id, watch] of this.#watches) this.#request(id, watch);
  }

  #close(): void {
    clearTimeout(this.#retry);
    clearTimeout(this.#closeTimer);
    this.#transport?.close();
    this.#onClose();
  }
}
