import * as z from 'zod/mini';
import {concealRequest, type AgentRequest, requestSchema, statusFlags} from '../../core/request.ts';
import {PROCESS_STATES, PULL_REQUEST_STATES, STATES} from '../../core/session.ts';
import {cleanLine} from '../../core/text.ts';

// The schemas are lazy, so that a `segment` without hosts does not pay for building them.

const TOO_OLD = 'bellboard is too old to take replies and stops. Upgrade it there.';

/** Text that is shown as it is, so it is cleaned and cut as it is read. */
const line = (maxLength?: number) => z.string().check(z.overwrite((text) => cleanLine(text, maxLength)));

/** Text that is only compared and sent back. */
export const token = () => z.string().check(z.maxLength(300));

/** Within what a `Date` can hold, even once it is shifted to another clock. */
export const time = () => z.number().check(z.gte(0), z.lte(1e15));

const amount = () => z.number().check(z.gte(0), z.lte(Number.MAX_SAFE_INTEGER));

const first = <T extends z.ZodMiniType>(count: number, item: T) =>
  z.array(item).check(z.overwrite((items) => items.slice(0, count)));

/** A session as it crosses to another machine. It has no pid and no terminal address, which mean nothing there. */
export const sharedSessionSchema = z.lazy(() =>
  z.object({
    id: token(),
    agent: z.string().check(z.regex(/^[a-z][a-z-]{0,23}$/)),
    state: z.enum(STATES),
    process: z._default(z.enum(PROCESS_STATES), 'running'),
    sinceMs: time(),
    episode: token(),
    evidence: line(),
    detail: line(),
    tool: z.nullable(line(100)),
    waitingFor: z.nullable(line()),
    limited: z.boolean(),
    continuesAtMs: z._default(z.nullable(time()), null),
    cwd: line(),
    project: line(100),
    branch: z.nullable(line(100)),
    repository: z._default(
      z.nullable(z.object({name: line(100), path: line(), isWorktree: z.boolean()})),
      null,
    ),
    pullRequest: z._default(
      z.nullable(z.object({number: amount(), state: z.catch(z.nullable(z.enum(PULL_REQUEST_STATES)), null)})),
      null,
    ),
    title: z.nullable(line()),
    model: z.nullable(line(100)),
    permissionMode: z._default(z.nullable(line(100)), null),
    name: z._default(z.nullable(line()), null),
    /** A host that leaves this out can neither send conversations nor take replies. */
    conversationId: z.optional(z.nullable(token())),
    whyNoReply: z._default(z.nullable(line()), TOO_OLD),
    whyNoStop: z._default(z.nullable(line()), TOO_OLD),
    promptedAtMs: z.nullable(time()),
    turn: z.nullable(
      z.object({
        durationMs: z.nullable(z.number()),
        filesWritten: z.nullable(amount()),
        prompted: z._default(z.boolean(), true),
      }),
    ),
    context: z.nullable(z.object({tokens: amount(), share: z.nullable(amount())})),
    costUsd: z.nullable(amount()),
    requests: first(
      100,
      z.extend(requestSchema.def.getter(), {
        tool: line(100),
        summary: line(),
        subagent: z.nullable(line(100)),
        status: z.optional(requestSchema.def.getter().shape.status),
        answerable: z.boolean(),
        sent: z.boolean(),
        whyNot: z.nullable(line()),
        openedAtMs: time(),
      }),
    ),
    events: first(
      4,
      z.object({
        kind: z.enum(['compactStart', 'compactEnd', 'commandFailed', 'riskyCommand']),
        atMs: time(),
        text: line(),
      }),
    ),
    unseen: z.boolean(),
    mute: z.nullable(z.object({untilMs: z.nullable(time())})),
    quiet: z.boolean(),
    /** The name of its terminal, when `bellboard attach` can open that. */
    terminal: z.nullable(line(100)),
  }),
);

export type SharedSession = z.infer<typeof sharedSessionSchema>;

type SharedRequest = SharedSession['requests'][number];

export function toSharedRequest(request: AgentRequest): SharedRequest {
  return {...request, ...statusFlags(request)};
}

/** The protocol requires only the two flags, so a host may leave `status` out. */
export function fromSharedRequest({answerable, sent, status, ...request}: SharedRequest): AgentRequest {
  const statusIfUnanswered = answerable ? 'open' : 'terminal-only';
  return {...request, status: status ?? (sent ? 'sent' : statusIfUnanswered)};
}

/** The session with no conversation text, for strict privacy. */
export function concealShared(session: SharedSession): SharedSession {
  const events = session.events.map((event) => ({...event, text: ''}));
  const requests = session.requests.map(fromSharedRequest).map(concealRequest).map(toSharedRequest);
  return {...session, detail: '', title: null, name: null, waitingFor: null, events, requests};
}

/** What the user should know about bellboard on the other machine. */
export const warningsSchema = z.lazy(() => first(3, line()));

/** The part of a machine's board that it shares. */
export interface SharedBoard {
  sessions: SharedSession[];
  unattended: number;
  warnings: string[];
}
