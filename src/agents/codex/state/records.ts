import * as z from 'zod/mini';
import {mergeHookEvents} from '../../shared/merge-events.ts';
import {requestSchema} from '../../../core/request.ts';
import {defineHookEvents} from '../../shared/event-records.ts';
import {defineRecords} from '../../../store/records.ts';
import {processRefSchema} from '../../../system/process/index.ts';

// Every schema of this agent is lazy, so that a machine without Codex does not pay for building it.

const fact = <Shape extends z.core.$ZodLooseShape>(shape: Shape) =>
  z.optional(z.object({atMs: z.number(), ...shape}));

const factsSchema = z.lazy(() =>
  z.object({
    origin: fact({
      home: z.string(),
      cwd: z.string(),
      rollout: z.nullable(z.string()),
      model: z.nullable(z.string()),
      /** Codex keeps a lock file for this thread, so a missing one means that it has closed. */
      locked: z.boolean(),
      host: z.object({
        process: z.nullable(processRefSchema),
        mode: z.enum(['terminal', 'daemon', 'exec', 'other']),
      }),
      terminal: z.record(z.string(), z.string()),
    }),
    prompt: fact({turnId: z.string()}),
    stop: fact({turnId: z.string(), text: z.string()}),
    interrupt: fact({turnId: z.string()}),
    compactStart: fact({turnId: z.string(), manual: z.boolean()}),
    compactEnd: fact({}),
    riskyCommand: fact({text: z.string()}),
    end: fact({}),
  }),
);

const askSchema = z.lazy(() =>
  z.object({
    /** A `draft` is a patch that may yet need approval. A `later` question does not stop the turn. */
    kind: z.enum(['approval', 'draft', 'question', 'later']),
    threadId: z.string(),
    /** The session that it belongs to, which for a subagent is another thread. */
    rootId: z.string(),
    turnId: z.string(),
    /** Codex does not say which call a PermissionRequest is for. */
    callId: z.nullable(z.string()),
    /** A digest of the command or patch, by which the other sources name it. */
    subject: z.string(),
    /** Approvals that are asked together are one need, named by the request that was stored first. */
    queueId: z.optional(z.string()),
    request: requestSchema,
  }),
);

const mirrorSchema = z.lazy(() =>
  z.object({
    home: z.string(),
    daemon: processRefSchema,
    /** The sidecar, while it is connected. Without it only `terminal` still holds. */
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
    /** The `later` questions whose replies the daemon has accepted. */
    repliedIds: z.optional(z.array(z.string())),
    terminal: z.nullable(z.object({process: processRefSchema, env: z.record(z.string(), z.string())})),
    /** Since when the terminal that the daemon names has been gone. */
    terminalLostAtMs: z.nullable(z.number()),
  }),
);

export type Facts = z.infer<typeof factsSchema>;
export type Host = NonNullable<Facts['origin']>['host'];
export type Ask = z.infer<typeof askSchema>;
export type Mirror = z.infer<typeof mirrorSchema>;

/** By thread: what the hooks have reported. */
export const factFiles = defineHookEvents<Facts>('codex', factsSchema, mergeHookEvents);

/** By request id: what a hook saw Codex about to ask. The file lasts only while that may be open. */
export const askFiles = defineRecords('requests/codex', askSchema);

/** By thread: what the daemon has told the sidecar. */
export const mirrorFiles = defineRecords('live/codex', mirrorSchema);
