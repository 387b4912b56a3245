// OpenCode keeps conversations in SQLite, which Node 20 cannot read. So the board asks the plugin over a socket, and the
// text reaches none of our files. The board sends one line of JSON, and gets one whenever the conversation changes.
import type {ConversationResult} from '../../core/conversation.ts';
import {bestEffort} from '../../core/errors.ts';
import {createLineSplitter} from '../../core/text.ts';
import {statePath} from '../../store/paths.ts';
import type {CreateConversationReader} from '../agent.ts';
import {defineProcessRecords} from '../shared/plugin/report.ts';
import {info} from './info.ts';

export interface ConversationQuery {
  conversationId: string;
  turnCount: number;
}

const MAX_LINE_LENGTH = 16 * 1024 * 1024;
/** A longer path would be cut off without an error. */
const MAX_SOCKET_PATH_BYTES = 103;
const NOT_RUNNING = {problem: 'OpenCode keeps this conversation in its database. Resume it to see it.'};
const NO_ANSWER = {problem: 'OpenCode did not give the conversation. Press ⏎ to see it there.'};

/** Where the plugin in that process listens. */
export function findSocketPath(pid: number): string | undefined {
  if (process.platform === 'win32') return `\\\\.\\pipe\\bellboard-opencode-${pid}`;
  const file = statePath('live', info.id, `${pid}.sock`);
  return Buffer.byteLength(file) <= MAX_SOCKET_PATH_BYTES ? file : undefined;
}

export const createConversationReader: CreateConversationReader = (target, turnCount, {onChange, signal}) => {
  const {conversationId, configDir} = target;
  let connection: {pid: number; close(): void} | undefined;
  let result: ConversationResult | undefined;
  signal.addEventListener('abort', () => connection?.close());

  function connect(pid: number, hasRow: boolean): () => void {
    const failure = hasRow ? NO_ANSWER : NOT_RUNNING;
    const socketPath = findSocketPath(pid);
    if (!socketPath) result = failure;
    if (!socketPath) return () => {};
    const socket = process.getBuiltinModule('node:net').connect(socketPath).setEncoding('utf8');
    const splitLines = createLineSplitter(MAX_LINE_LENGTH);
    socket.write(`${JSON.stringify({conversationId, turnCount} satisfies ConversationQuery)}\n`);
    socket.on('data', (chunk: string) => {
      const line = splitLines(chunk).at(-1);
      if (line === undefined) return;
      result = bestEffort(() => JSON.parse(line) as ConversationResult | null) ?? failure;
      onChange();
    });
    socket
      .on('error', () => {})
      .on('close', () => {
        if (connection?.pid !== pid || signal.aborted) return;
        result = failure;
        onChange();
      });
    return () => socket.removeAllListeners('close').destroy();
  }

  return ({reader}) => {
    const running = [...defineProcessRecords(info.id).readAll(reader).values()].filter(
      (record) =>
        record.configDir === configDir && !record.ending && reader.liveness(record.process) === 'alive',
    );
    const owner = running.find(({reports}) =>
      reports.some((report) => report.conversationId === conversationId),
    );
    // Any terminal can read a closed session from the database.
    const pid = (owner ?? running[0])?.process.pid;
    if (pid !== connection?.pid) {
      connection?.close();
      connection = pid === undefined ? undefined : {pid, close: connect(pid, owner !== undefined)};
    }
    return pid === undefined ? NOT_RUNNING : result;
  };
};
