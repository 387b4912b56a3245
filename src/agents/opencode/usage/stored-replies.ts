import fs from 'node:fs';
import * as z from 'zod/mini';
import {MINUTE_MS} from '../../../core/time.ts';
import {defineRecords} from '../../../store/records.ts';
import {hashCallId} from '../../../usage/model/api-call.ts';
import {isBellboardInstalled} from '../../shared/plugin/guard.ts';
import {pluginAgent} from '../config-dirs.ts';
import {pauseBetweenQueries, readDatabase, TABLES} from '../database.ts';
import {appendToLog, type LoggedReply} from './recorder.ts';

/** By config folder: the time from which the database is read next. */
const readPositions = defineRecords('usage/opencode-database', z.number());
/** OpenCode stores a reply a moment after the time that it gives it. A reply that is logged twice counts once. */
const OVERLAP_MS = MINUTE_MS;

/**
 * `changed` follows the session's parents up to its root. A fork's copies of earlier replies are older than their
 * session. `CROSS JOIN` keeps SQLite from reading the messages of the other sessions.
 */
const selectReplies = ({sessions, messages}: (typeof TABLES)[1]) => `
  WITH RECURSIVE changed(id, root, parent, cwd, created) AS (
    SELECT id, id, parent_id, directory, time_created FROM ${sessions} WHERE id = ?
    UNION
    SELECT changed.id, s.id, s.parent_id, s.directory, created FROM changed JOIN ${sessions} s ON s.id = parent
  )
  SELECT m.id, m.time_created AS atMs, root AS session, cwd, root != changed.id AS isSubagent,
    coalesce(data ->> '$.modelID', data ->> '$.model.id') AS model, data ->> '$.cost' AS cost,
    data ->> '$.tokens' AS tokens, data ->> '$.summary' IS 1 AS isCompaction
  FROM changed CROSS JOIN ${messages} m ON m.session_id = changed.id
  WHERE parent IS NULL AND m.time_updated >= ? AND m.time_created >= created
    AND data ->> '$.time.completed' >= ? AND data ->> '$.tokens' IS NOT NULL
  ORDER BY m.time_created`;

type Reply = Omit<LoggedReply, 'configDir'>;

/** The ids of the sessions that changed at `sinceMs` or later, in any project. */
function listChangedSessions(sinceMs: number): Set<string> {
  const rows = readDatabase((query, version) =>
    query<{id: string}>(`SELECT id FROM ${TABLES[version].sessions} WHERE time_updated >= ?`, sinceMs),
  );
  return new Set(rows.map(({id}) => id));
}

/** The session's replies that ended at `sinceMs` or later. */
function readStoredReplies(sessionId: string, sinceMs: number): Reply[] {
  return readDatabase((query, version) =>
    query<Reply & {tokens: string}>(selectReplies(TABLES[version]), sessionId, sinceMs, sinceMs),
  ).map((row) => ({
    ...row,
    tokens: JSON.parse(row.tokens) as Reply['tokens'],
    isCompaction: !!row.isCompaction,
    isSubagent: !!row.isSubagent,
  }));
}

/**
 * Logs the replies that are in the database since the last call, or else since setup. No plugin hears those of
 * version 1's `opencode run`, or those from while no terminal is open.
 */
export async function logStoredReplies(configDir: string): Promise<void> {
  if (!isBellboardInstalled()) return;
  const key = String(hashCallId(configDir));
  const readAtMs = Date.now();
  const sinceMs = readPositions.read(key) ?? fs.statSync(pluginAgent.pluginFile(configDir)).mtimeMs;
  let hasLogged = false;
  for (const sessionId of listChangedSessions(sinceMs)) {
    // One query for weeks of headless runs would take seconds.
    await pauseBetweenQueries();
    if (!isBellboardInstalled()) return;
    const replies = readStoredReplies(sessionId, sinceMs);
    if (replies.length === 0) continue;
    appendToLog(replies.map((reply) => ({...reply, configDir})));
    hasLogged = true;
  }
  if (hasLogged) readPositions.write(key, Math.max(sinceMs, readAtMs - OVERLAP_MS));
}
