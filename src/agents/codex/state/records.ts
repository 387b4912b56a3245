import * as z from 'zod/mini';
import {type AgentRequest, concealRequest, requestSchema} from '../../../core/request.ts';
import {defineHookEvents, hookEventSchema, mergeHookEvents} from '../../shared/event-records.ts';
import {defineRecords} from '../../../store/records.ts';
import {processRefSchema} from '../../../system/process/index.ts';

// Every schema of this agent is lazy, so that a machine without Codex does not pay for building it. Some stored fields
// keep older names: `home` is the config folder, and `host` is the Codex process.

const codexProcessSchema = z.lazy(() =>
  z.object({process: z.nullable(processRefSchema), mode: z.enum(['terminal', 'daemon', 'exec', 'other'])}),
);

const eventsSchema = z.lazy(() =>
  z.object({
    origin: hookEventSchema({
      home: z.string(),
      cwd: z.string(),
      rollout: z.nullable(z.string()),
      model: z.nullable(z.string()),
      /** Codex keeps a lock file for this thread, so a missing one means that it has closed. */
      locked: z.boolean(),
      host: codexProcessSchema,
      terminal: z.record(z.string(), z.string()),
    }),
    prompt: hookEventSchema({turnId: z.string()}),
    stop: hookEventSchema({turnId: z.string(), text: z.string()}),
    interrupt: hookEventSchema({turnId: z.string()}),
    compactStart: hookEventSchema({turnId: z.string(), manual: z.boolean()}),
    compactEnd: hookEventSchema({}),
    riskyCommand: hookEventSchema({text: z.string()}),
    end: hookEventSchema({}),
    /** How the thread's terminal was started. A reader of the board reports this, because no hook can. */
    launch: hookEventSchema({
      terminal: processRefSchema,
      host: codexProcessSchema,
      configDir: z.string(),
      cwd: z.string(),
      flags: z.array(z.string()),
      /** The terminal's temporary folder, which it removes when it quits. */
      tempDir: z.nullable(z.string()),
    }),
  }),
);

const pendingRequestSchema = z.lazy(() =>
  z.object({
    /** A `draft` is a patch that may still need approval. A `later` is an async question, which lets the turn go on. */
    kind: z.enum(['approval', 'draft', 'question', 'later']),
    threadId: z.string(),
    /** The id of the session's main thread. It differs from `threadId` for a subagent. */
    rootId: z.string(),
    turnId: z.string(),
    /** Codex does not say which call a PermissionRequest is for. */
    callId: z.nullable(z.string()),
    /** A digest of the command or patch, which identifies the request in the other sources. */
    subject: z.string(),
    /** Approvals that are asked together are one need, named by the request that was stored first. */
    queueId: z.optional(z.string()),
    request: requestSchema,
  }),
);

const snapshotSchema = z.lazy(() =>
  z.object({
    home: z.string(),
    daemon: processRefSchema,
    /** The sidecar's process, while it is connected. When this is null, only `terminal` is still valid. */
    link: z.nullable(processRefSchema),
    rootId: z.string(),
    cwd: z.string(),
    rollout: z.nullable(z.string()),
    model: z.nullable(z.string()),
    foundAtMs: z.number(),
    status: z.enum(['idle', 'active', 'systemError']),
    statusAtMs: z.number(),
    waiting: z.nullable(z.enum(['approval', 'question'])),
    /** When `waiting` last changed, or a request was answered. */
    waitingAtMs: z.number(),
    requests: z.array(z.object({episode: z.string(), request: requestSchema})),
    /** The async questions whose replies the daemon has accepted. */
    repliedIds: z.optional(z.array(z.string())),
    /** The turns that were continued after a usage limit, that continued one, or whose continuation was cancelled. */
    noContinueTurnIds: z.optional(z.array(z.string())),
    terminal: z.nullable(z.object({process: processRefSchema, env: z.record(z.string(), z.string())})),
    /** Since when the terminal that the daemon names has been gone. */
    terminalLostAtMs: z.nullable(z.number()),
  }),
);

export type HookEvents = z.infer<typeof eventsSchema>;
export type CodexProcess = NonNullable<HookEvents['origin']>['host'];
export type PendingRequest = z.infer<typeof pendingRequestSchema>;
export type ThreadSnapshot = z.infer<typeof snapshotSchema>;

/** By thread id: the latest hook event of each kind. */
export const eventFiles = defineHookEvents<HookEvents>('codex', eventsSchema, mergeHookEvents);

/** By request id: a request that a hook reported. The file is removed when the request has closed. */
export const requestFiles = defineRecords('requests/codex', pendingRequestSchema);

/** By thread id: the last state that the sidecar received from the daemon. */
export const snapshotFiles = defineRecords('live/codex', snapshotSchema);

/** A thread's stored requests, the oldest first. */
export function listPendingRequests(threadId: string): PendingRequest[] {
  return [...requestFiles.readAll().values()]
    .filter((pending) => pending.threadId === threadId)
    .toSorted((a, b) => a.request.openedAtMs - b.request.openedAtMs);
}

/** A stored entry whose request has no conversation text. */
export function concealEntry<T extends {request: AgentRequest}>(entry: T): T {
  return {...entry, request: concealRequest(entry.request)};
}
