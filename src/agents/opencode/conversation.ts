// OpenCode keeps conversations in SQLite, which Node 20 cannot read. So while a terminal is open, the board asks its
// plugin over a socket. The board sends one line of JSON, and gets one whenever the conversation changes.
import fs from 'node:fs';
import path from 'node:path';
import type {ConversationResult} from '../../core/conversation.ts';
import {bestEffort} from '../../core/errors.ts';
import {createLineSplitter} from '../../core/text.ts';
import {statePath} from '../../store/paths.ts';
import type {CreateConversationReader} from '../agent.ts';
import {defineProcessRecords} from '../shared/plugin/report.ts';
import {info} from './info.ts';
import {readStoredConversation} from './stored-conversation.ts';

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
export function findSocketPath(pid: number): string {
  if (process.platform === 'win32') return `\\\\.\\pipe\\bellboard-opencode-${pid}`;
  return statePath('live', info.id, `${pid}.sock`);
}

/** A path to that socket that is short enough to listen on or connect to. Call `release` once that is done. */
export function shortenSocketPath(file: string): {shortPath: string; release: () => void} {
  if (Buffer.byteLength(file) <= MAX_SOCKET_PATH_BYTES) return {shortPath: file, release() {}};
  // Only this user can enter the new folder, so nobody else can replace the link in it.
  const folder = fs.mkdtempSync('/tmp/bellboard-');
  fs.symlinkSync(path.dirname(file), path.join(folder, 'link'));
  return {
    shortPath: path.join(folder, 'link', path.basename(file)),
    release: () => bestEffort(() => fs.rmSync(folder, {recursive: true})),
  };
}

export const createConversationReader: CreateConversationReader = (target, turnCount, {onChange, signal}) => {
  const {conversationId, configDir} = target;
  let connection: {pid: number; close(): void} | undefined;
  let result: ConversationResult | undefined;
  /** What the database had when no terminal was left to ask. */
  let stored: ConversationResult | undefined;
  signal.addEventListener('abort', () => connection?.close());

  function connect(pid: number, hasRow: boolean): () => void {
    const failure = hasRow ? NO_ANSWER : NOT_RUNNING;
    const {shortPath, release} = shortenSocketPath(findSocketPath(pid));
    const socket = process.getBuiltinModule('node:net').connect(shortPath).setEncoding('utf8');
    // Node has already made the system call that needs the path.
    release();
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
      stored = undefined;
      connection?.close();
      connection = pid === undefined ? undefined : {pid, close: connect(pid, owner !== undefined)};
    }
    if (pid !== undefined) return result;
    return (stored ??= bestEffort(() => readStoredConversation(conversationId, turnCount))) ?? NOT_RUNNING;
  };
};
