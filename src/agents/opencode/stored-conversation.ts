import type {Conversation, ConversationItem} from '../../core/conversation.ts';
import {TurnCollector} from '../shared/conversation.ts';
import {pauseBetweenQueries, type Query, readDatabase, TABLES} from './database.ts';
import {isUndone, type Revert} from './model/events.ts';
import {toV1Items} from './plugin/v1-client.ts';
import {toV2Items} from './plugin/v2-client.ts';

const MESSAGES_PER_TURN = 20;
const MAX_MESSAGES = 4000;
const PAGE_SIZE = 100;

/** How many messages are read for that many turns. */
export const countMessages = (turnCount: number) => Math.min(MAX_MESSAGES, turnCount * MESSAGES_PER_TURN);

/** `messages` has the items of each message, the newest message first. */
export function collectTurns(messages: ConversationItem[][], turnCount: number): Conversation {
  const count = countMessages(turnCount);
  const collector = new TurnCollector(turnCount);
  const isWhole = messages.every((items) => collector.add(items, 0));
  const conversation = collector.toConversation();
  return isWhole && messages.length === count && count < MAX_MESSAGES
    ? {...conversation, hasEarlier: true}
    : conversation;
}

type Row = {id: string; type: string; data: string};
type StoredSession = {cwd: string; revert: Revert | null};
/** `count` messages, after skipping the newest `skip`. */
type Page = {count: number; skip: number};

function readV1Messages(
  query: Query,
  sessionId: string,
  {count, skip}: Page,
  {cwd, revert}: StoredSession,
): ConversationItem[][] {
  const sql =
    'SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created DESC, id DESC LIMIT ? OFFSET ?';
  return query<Row>(sql, sessionId, count, skip).map(({id, data}) => {
    if (isUndone(id, revert)) return [];
    const parts = query<Row>('SELECT data FROM part WHERE message_id = ? ORDER BY id', id);
    return toV1Items({info: JSON.parse(data), parts: parts.map((part) => JSON.parse(part.data))}, cwd);
  });
}

function readV2Messages(
  query: Query,
  sessionId: string,
  {count, skip}: Page,
  {cwd, revert}: StoredSession,
): ConversationItem[][] {
  const sql =
    'SELECT id, type, data FROM session_message WHERE session_id = ? ORDER BY seq DESC LIMIT ? OFFSET ?';
  return query<Row>(sql, sessionId, count, skip).map(({id, type, data}) =>
    isUndone(id, revert) ? [] : toV2Items({...JSON.parse(data), type}, cwd),
  );
}

function readPage(sessionId: string, page: Page): ConversationItem[][] | undefined {
  const copies = readDatabase((query, version) => {
    const sql = `SELECT directory, revert, time_updated AS atMs FROM ${TABLES[version].sessions} WHERE id = ?`;
    const readMessages = version === 1 ? readV1Messages : readV2Messages;
    return query<{directory: string; revert: string | null; atMs: number}>(sql, sessionId).map(
      ({directory, revert, atMs}) => ({
        atMs,
        messages: readMessages(query, sessionId, page, {
          cwd: directory,
          revert: JSON.parse(revert ?? 'null'),
        }),
      }),
    );
  });
  // Version 2 copies the sessions of version 1, and either can go on with one.
  const [latest] = copies.toSorted((a, b) => b.atMs - a.atMs);
  return latest?.messages;
}

/** A conversation from OpenCode's database, or undefined if it is not found there. */
export function readStoredConversation(sessionId: string, turnCount: number): Conversation | undefined {
  const messages = readPage(sessionId, {count: countMessages(turnCount), skip: 0});
  return messages && collectTurns(messages, turnCount);
}

/** The same for the plugin, which must keep each query short. */
export async function readStoredConversationInPages(
  sessionId: string,
  turnCount: number,
): Promise<Conversation | undefined> {
  const messages: ConversationItem[][] = [];
  for (let skip = 0; skip === messages.length && skip < countMessages(turnCount); skip += PAGE_SIZE) {
    await pauseBetweenQueries();
    const page = readPage(sessionId, {count: Math.min(PAGE_SIZE, countMessages(turnCount) - skip), skip});
    if (!page) return undefined;
    messages.push(...page);
  }
  return collectTurns(messages, turnCount);
}
