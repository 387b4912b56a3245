// What a plugin says about its sessions, and how that is stored. Each agent process has one file in `live/AGENT`.
import * as z from 'zod/mini';
import {concealRequest, requestSchema} from '../../../core/request.ts';
import type {SessionEvent} from '../../../core/session.ts';
import {defineRecords} from '../../../store/records.ts';
import {processRefSchema} from '../../../system/process/index.ts';

// The schemas are lazy, so that only a user of such an agent pays for them.
const reportSchema = z.lazy(() => {
  const [text, number] = [z.string(), z.number()];
  const [textOrNull, numberOrNull] = [z.nullable(text), z.nullable(number)];
  return z.object({
    /** Names the row, whose id is `AGENT-KEY`. */
    key: text.check(z.regex(/^[\w.-]{1,120}$/)),
    /** For a session that runs in a server, which several terminals can report. Their reports give one row. */
    serverSessionId: z.optional(text),
    conversationId: textOrNull,
    cwd: text,
    /** The conversation's file, for an agent that keeps one. Until that file exists, there is nothing to resume. */
    transcript: textOrNull,
    isResumable: z.boolean(),
    /** The launch flags that a resume may repeat, if they differ from those that `startPlugin` got. */
    flags: z.optional(z.array(text)),
    /** The agent has no session yet, as while it asks whether to trust the folder. */
    isStarting: z.boolean(),
    /** False for a headless run, which is only counted. */
    isAttended: z.boolean(),
    /** Whether this terminal shows the session now. Of several terminals, a jump goes to one that does. */
    isInFront: z.boolean(),
    /** The state without the requests, which the source turns into `approval` or `question`. An interrupt gives `idle`. */
    state: z.enum(['error', 'done', 'working', 'compacting', 'background', 'idle', 'unknown']),
    sinceMs: number,
    episode: text,
    /** In `working`: when the agent will repeat a failed API call. `detail` is then the error. */
    retryAtMs: numberOrNull,
    /** The oldest first. Give `open` to those that `PluginActions.answer` can decide. A changed request needs a new id. */
    requests: z.array(requestSchema),
    /** A reason of the agent's own against a reply or a stop. The source adds the general ones. */
    whyNoReply: textOrNull,
    whyNoStop: textOrNull,
    // The rest is as in `AgentSession`. The source makes each text one clean line.
    detail: text,
    tool: textOrNull,
    waitingFor: textOrNull,
    limited: z.boolean(),
    title: textOrNull,
    name: textOrNull,
    model: textOrNull,
    permissionMode: textOrNull,
    promptedAtMs: numberOrNull,
    turn: z.nullable(z.object({durationMs: numberOrNull, filesWritten: numberOrNull, prompted: z.boolean()})),
    context: z.nullable(z.object({tokens: number, share: numberOrNull})),
    events: z.array(
      z.object({
        kind: z.enum(['compactStart', 'compactEnd', 'commandFailed', 'riskyCommand']),
        atMs: number,
        text,
      }),
    ),
  });
});

const processSchema = z.lazy(() =>
  z.object({
    process: processRefSchema,
    configDir: z.string(),
    terminal: z.record(z.string(), z.string()),
    /** The launch flags that a resume may repeat. */
    flags: z.array(z.string()),
    writtenAtMs: z.number(),
    /** The plugin has stopped. `exit` was deliberate, and `abrupt` was not, as when the terminal closed. */
    ending: z.nullable(z.enum(['exit', 'abrupt'])),
    reports: z.array(reportSchema),
    /** By key: the request that started the session's need. A queue of requests is one episode. */
    needs: z.record(z.string(), z.object({id: z.string(), openedAtMs: z.number()})),
  }),
);

export type SessionReport = z.infer<typeof reportSchema>;
export type ProcessRecord = z.infer<typeof processSchema>;

export const defineProcessRecords = (agent: string) => defineRecords(`live/${agent}`, processSchema);

export const toSessionId = (agent: string, {key}: Pick<SessionReport, 'key'>) => `${agent}-${key}`;

/** The report of an idle session that a person attends, with these fields changed. */
export function createReport(
  fields: Pick<SessionReport, 'key' | 'cwd'> & Partial<SessionReport>,
): SessionReport {
  return {
    conversationId: null,
    transcript: null,
    isResumable: true,
    isStarting: false,
    isAttended: true,
    isInFront: true,
    state: 'idle',
    sinceMs: Date.now(),
    episode: 'start',
    retryAtMs: null,
    requests: [],
    whyNoReply: null,
    whyNoStop: null,
    detail: '',
    tool: null,
    waitingFor: null,
    limited: false,
    title: null,
    name: null,
    model: null,
    permissionMode: null,
    promptedAtMs: null,
    turn: null,
    context: null,
    events: [],
    ...fields,
  };
}

/** The events, with this one in place of an earlier one of its kind. */
export function addEvent(events: SessionEvent[], event: SessionEvent): SessionEvent[] {
  return [...events.filter(({kind}) => kind !== event.kind), event];
}

/** The report without conversation text. */
export function concealReport(report: SessionReport): SessionReport {
  return {
    ...report,
    requests: report.requests.map(concealRequest),
    detail: '',
    waitingFor: report.waitingFor && 'a background task',
    title: null,
    name: null,
    events: report.events.map((event) => ({...event, text: ''})),
  };
}
