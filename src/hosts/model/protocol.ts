import * as z from 'zod/mini';
import {UserError} from '../../core/errors.ts';
import {isSameJson, parseJson} from '../../core/json.ts';
import {SIZE_LIMITS} from '../../core/size-limits.ts';
import {answerSchema} from '../../core/request.ts';
import {createLineSplitter} from '../../core/text.ts';
import {SECOND_MS} from '../../core/time.ts';
import {sharedConversationSchema} from './shared-conversation.ts';
import {type SharedBoard, sharedSessionSchema, time, token, warningsSchema} from './shared-session.ts';

/** Goes up only when a reader would misread the stream. New fields and new types of line leave it as it is. */
export const STREAM_VERSION = 1;

export const STREAM_HEARTBEAT_MS = 5 * SECOND_MS;

/** After this long without a line, the connection counts as lost. */
export const SILENCE_MS = 3 * STREAM_HEARTBEAT_MS;

/** The size limit for one line, and for all of one machine's sessions together. */
export const MAX_STREAM_BYTES = 4 * 1024 * 1024;
export const MAX_STREAM_SIZE = '4 MiB';

/** The average rate that `stream` stays below. A client allows twice as much. */
export const STREAM_RATE = {linesPerSecond: 100, bytesPerSecond: 1024 * 1024};

const board = {
  sessions: z.array(sharedSessionSchema).check(z.maxLength(SIZE_LIMITS.sessions)),
  unattended: z.int().check(z.gte(0)),
  warnings: warningsSchema,
};

const SERVER_MESSAGES = {
  snapshot: z.object({type: z.literal('snapshot'), atMs: time(), ...board}),
  change: z.object({type: z.literal('change'), atMs: time(), ...board, removed: z.array(token())}),
  heartbeat: z.object({type: z.literal('heartbeat'), atMs: time()}),
  result: z.object({
    type: z.literal('result'),
    atMs: time(),
    request: token(),
    outcome: z.enum(['sent', 'lost', 'refused', 'late']),
  }),
  receipt: z.object({
    type: z.literal('receipt'),
    atMs: time(),
    id: token(),
    status: z.enum(['queued', 'delivered', 'refused']),
    reason: z.nullable(z.string()),
  }),
  conversation: z.object({
    type: z.literal('conversation'),
    atMs: time(),
    id: token(),
    conversation: sharedConversationSchema,
  }),
};

/** A line that `stream` writes. `atMs` is its machine's clock at that moment. */
export type ServerMessage = z.infer<(typeof SERVER_MESSAGES)[keyof typeof SERVER_MESSAGES]>;

export type RemoteOutcome = z.infer<typeof SERVER_MESSAGES.result>['outcome'];

/** A line that `stream` reads. All times are by its machine's clock. */
export const clientMessageSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('answer'),
    request: z.string(),
    answer: answerSchema,
    expiresAtMs: z.optional(z.number()),
  }),
  z.object({type: z.literal('seen'), session: z.string(), episode: z.string(), seen: z.boolean()}),
  z.object({type: z.literal('mute'), session: z.string(), untilMs: z.nullable(time())}),
  z.object({type: z.literal('unmute'), session: z.string()}),
  z.object({type: z.literal('claim')}),
  z.object({
    type: z.literal('reply'),
    id: token(),
    session: z.string(),
    conversationId: z.string(),
    content: z.discriminatedUnion('kind', [
      z.object({kind: z.literal('text'), text: z.string(), episode: z.optional(z.string())}),
      z.object({kind: z.literal('stop')}),
    ]),
    expiresAtMs: z.optional(z.number()),
  }),
  z.object({
    type: z.literal('watch'),
    id: token(),
    session: z.string(),
    turnCount: z.int().check(z.positive()),
  }),
  z.object({type: z.literal('unwatch'), id: token()}),
]);

export type ClientMessage = z.infer<typeof clientMessageSchema>;

const envelopeSchema = z.looseObject({version: z.int(), type: z.string()});

/** Parses the fields that a line has in every version and in both directions. Undefined if they are missing. */
export function parseEnvelope(text: string): z.infer<typeof envelopeSchema> | undefined {
  return parseJson(text, envelopeSchema);
}

/** The cleaned message. Null for a type that a later release added, and undefined for a malformed message. */
export function parseServerMessage(envelope: {type: string}): ServerMessage | null | undefined {
  if (!Object.hasOwn(SERVER_MESSAGES, envelope.type)) return null;
  const schema = SERVER_MESSAGES[envelope.type as ServerMessage['type']];
  // `parse` would describe every error, and one line can hold millions of them.
  return z.validate(schema, envelope) ? schema.parse(envelope) : undefined;
}

/** One line of either direction, with its line break. */
export function encodeLine(message: ServerMessage | ClientMessage): string {
  return `${JSON.stringify({version: STREAM_VERSION, ...message})}\n`;
}

/** Splits a stream's chunks into lines, and throws as soon as a line exceeds the limit. */
export function createStreamSplitter(): (chunk: string) => string[] {
  return createLineSplitter(MAX_STREAM_BYTES, () => {
    throw new UserError(`A line of the stream is longer than the limit of ${MAX_STREAM_SIZE}.`);
  });
}

type BoardChange = Omit<Extract<ServerMessage, {type: 'change'}>, 'type' | 'atMs'>;

/** The change that turns `before` into `after`, or undefined if they are equal. */
export function diffBoards(before: SharedBoard, after: SharedBoard): BoardChange | undefined {
  const known = new Map(before.sessions.map((session) => [session.id, session]));
  const sessions = after.sessions.filter((session) => !isSameJson(session, known.get(session.id)));
  for (const {id} of after.sessions) known.delete(id);
  const isEqual =
    sessions.length + known.size === 0 &&
    before.unattended === after.unattended &&
    isSameJson(before.warnings, after.warnings);
  return isEqual ? undefined : {...after, sessions, removed: [...known.keys()]};
}

/** The board after a change. Of two sessions with one id, the later counts. */
export function applyBoardChange(before: SharedBoard, change: BoardChange): SharedBoard {
  const sessions = new Map([...before.sessions, ...change.sessions].map((session) => [session.id, session]));
  for (const id of change.removed) sessions.delete(id);
  return {sessions: [...sessions.values()], unattended: change.unattended, warnings: change.warnings};
}
