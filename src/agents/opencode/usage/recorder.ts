// Runs inside OpenCode, as part of our plugin. OpenCode keeps its usage in SQLite, which Node 20 cannot read, so this
// appends each reply's counters to a log in the state folder. The usage scan reads that log like a transcript.
import fs from 'node:fs';
import path from 'node:path';
import {isBellboardInstalled} from '../../shared/plugin/guard.ts';

/** The log's folder, inside the state folder. It has one file for each UTC day, and no conversation text. */
export const USAGE_LOG_FOLDER = 'usage/logs/opencode';

/** OpenCode's own object for a session, from version 1 or 2. */
export interface SessionInfo {
  parentID?: string;
  /** Version 1. */
  directory?: string;
  /** Version 2. */
  location?: {directory?: string};
  model?: {id?: string};
  time?: {created?: number};
}

export interface UsageRecorderOptions {
  /** bellboard's state folder. */
  stateFolder: string;
  /** OpenCode's config folder, as in the session's row. */
  configDir: string;
  /** `api.state.session.get` in version 1, and `context.data.session.get` in version 2. */
  findSession(id: string): SessionInfo | undefined;
}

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
  /** The five counts do not overlap. */
  tokens?: {input?: number; output?: number; reasoning?: number; cache?: {read?: number; write?: number}};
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
  model?: {id?: string};
}

const MAX_SUBAGENT_DEPTH = 16;

export function createUsageRecorder(options: UsageRecorderOptions): UsageRecorder {
  /** By session: the model of the request that runs. Version 2 does not repeat it when the request ends. */
  const models = new Map<string, string | undefined>();

  function append(
    sessionId: string,
    reply: Omit<LoggedReply, 'configDir' | 'session' | 'cwd' | 'isSubagent'>,
  ): void {
    if (!isBellboardInstalled()) return;
    let session = sessionId;
    for (let depth = 0; depth < MAX_SUBAGENT_DEPTH; depth++)
      session = options.findSession(session)?.parentID ?? session;
    const info = options.findSession(session);
    const cwd = info?.directory ?? info?.location?.directory ?? '';
    const line: LoggedReply = {
      ...reply,
      configDir: options.configDir,
      session,
      cwd,
      isSubagent: session !== sessionId,
    };
    const folder = path.join(options.stateFolder, USAGE_LOG_FOLDER);
    fs.mkdirSync(folder, {recursive: true, mode: 0o700});
    const file = path.join(folder, `${new Date().toISOString().slice(0, 10)}.jsonl`);
    // The first line break ends a line that a full disk has cut short.
    fs.appendFileSync(file, `\n${JSON.stringify(line)}\n`, {mode: 0o600});
  }

  return {
    recordV1: ignoreErrors(({type, properties}) => {
      const message = type === 'message.updated' && (properties as {info: V1Message}).info;
      if (!message || message.role !== 'assistant' || !message.time.completed) return;
      const {id, sessionID, modelID: model, time, cost, tokens, summary} = message;
      // A fork announces its copies of earlier replies under new ids.
      if (time.created < (options.findSession(sessionID)?.time?.created ?? 0)) return;
      append(sessionID, {id, atMs: time.created, model, cost, tokens, isCompaction: summary === true});
    }),
    recordV2: ignoreErrors(({id, created = Date.now(), type, data}) => {
      if (!/^session\.(?:step\.(?:started|ended|failed)|compaction\.(?:ended|failed))$/.test(type)) return;
      const {sessionID, model: named, cost, tokens} = data as V2Data;
      if (type === 'session.step.started') return void models.set(sessionID, named?.id);
      const model = named?.id ?? models.get(sessionID) ?? options.findSession(sessionID)?.model?.id ?? '';
      models.delete(sessionID);
      const isCompaction = type === 'session.compaction.ended';
      if (id && tokens) append(sessionID, {id, atMs: created, model, cost, tokens, isCompaction});
    }),
  };
}

function ignoreErrors<Input>(record: (event: Input) => void): (event: Input) => void {
  return (event) => {
    try {
      record(event);
    } catch {
      // A full disk or an event of a new shape must not disturb OpenCode.
    }
  };
}
