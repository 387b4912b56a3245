// Runs inside OpenCode, as part of our plugin. OpenCode keeps its usage in SQLite, which Node 20 cannot read, so this
// appends each reply's counters to a log in the state folder. The usage scan reads that log like a transcript.
import fs from 'node:fs';
import path from 'node:path';
import {statePath} from '../../../store/paths.ts';
import {guard, isBellboardInstalled} from '../../shared/plugin/guard.ts';
import type {OpenCodeTokens} from '../model/events.ts';
import {findRoot, type Sessions} from '../model/sessions.ts';

/** The log's folder, inside the state folder. It has one file for each UTC day, and no conversation text. */
export const USAGE_LOG_FOLDER = 'usage/logs/opencode';

/** Takes every event of every session, subagents included. Neither function throws. */
export interface UsageRecorder {
  /** Takes the events of type `message.updated`, as `api.event.on` gives them. */
  recordV1(event: {type: string; properties?: unknown}): void;
  /** Takes the `details` of every event of `context.data.listen`. */
  recordV2(event: {id?: string; created?: number; type: string; data?: unknown}): void;
}

/** One line of the log. */
export interface LoggedReply {
  id: string;
  atMs: number;
  configDir: string;
  /** For a subagent, the session that its row shows. */
  session: string;
  cwd: string;
  model: string;
  /** In dollars. It is 0 for a model whose price OpenCode does not know. */
  cost?: number;
  tokens?: Partial<OpenCodeTokens>;
  isCompaction: boolean;
  isSubagent: boolean;
}

type Usage = Pick<LoggedReply, 'cost' | 'tokens'>;

interface V1Message extends Usage {
  id: string;
  sessionID: string;
  role: string;
  modelID: string;
  summary?: unknown;
  time: {created: number; completed?: number};
}

interface V2Data extends Usage {
  sessionID: string;
  assistantMessageID?: string;
  model?: {id?: string};
}

export function appendToLog(replies: LoggedReply[]): void {
  if (!isBellboardInstalled()) return;
  const folder = statePath(USAGE_LOG_FOLDER);
  fs.mkdirSync(folder, {recursive: true, mode: 0o700});
  const file = path.join(folder, `${new Date().toISOString().slice(0, 10)}.jsonl`);
  // The first line break ends a line that a full disk has cut short.
  fs.appendFileSync(file, `\n${replies.map((reply) => JSON.stringify(reply)).join('\n')}\n`, {mode: 0o600});
}

export function createUsageRecorder(configDir: string, sessions: Sessions): UsageRecorder {
  /** By session: the model of the step that runs, since the user can choose another before it ends. */
  const models = new Map<string, string | undefined>();

  function append(
    sessionId: string,
    reply: Omit<LoggedReply, 'configDir' | 'session' | 'cwd' | 'isSubagent'>,
  ): void {
    const own = sessions.get(sessionId);
    const root = own && findRoot(sessions, own);
    const session = root?.parentId ?? root?.id ?? sessionId;
    appendToLog([{...reply, configDir, session, cwd: root?.cwd ?? '', isSubagent: session !== sessionId}]);
  }

  return {
    recordV1: guard(({type, properties}) => {
      const message = type === 'message.updated' && (properties as {info: V1Message}).info;
      if (!message || message.role !== 'assistant' || !message.time.completed) return;
      const {id, sessionID, modelID: model, time, cost, tokens, summary} = message;
      // A fork announces its copies of earlier replies under new ids.
      if (time.created < (sessions.get(sessionID)?.createdAtMs ?? 0)) return;
      append(sessionID, {id, atMs: time.created, model, cost, tokens, isCompaction: summary === true});
    }),
    recordV2: guard(({id: eventId, created = Date.now(), type, data}) => {
      if (!/^session\.(?:step\.started|(?:step|compaction)\.(?:ended|failed))$/.test(type)) return;
      // A step gets the id that it has in the database. A compaction's event does not give that id.
      const {sessionID, assistantMessageID: id = eventId, model: named, cost, tokens} = data as V2Data;
      if (type === 'session.step.started') return void models.set(sessionID, named?.id);
      const model = named?.id ?? models.get(sessionID) ?? sessions.get(sessionID)?.model?.id ?? '';
      models.delete(sessionID);
      const isCompaction = type === 'session.compaction.ended';
      if (id && tokens) append(sessionID, {id, atMs: created, model, cost, tokens, isCompaction});
    }),
  };
}
