import * as z from 'zod/mini';
import {parseJson} from '../../core/json.ts';
import {SIZE_LIMITS} from '../../core/size-limits.ts';
import {answerSchema} from '../../core/request.ts';
import {SECOND_MS} from '../../core/time.ts';
import {sharedSessionSchema, time, token, warningsSchema} from './shared-session.ts';

/** Goes up only when a reader would misread the stream. New fields and new types of line leave it as it is. */
export const STREAM_VERSION = 1;

export const STREAM_HEARTBEAT_MS = 5 * SECOND_MS;

/** After so long without a line, the link counts as lost. */
export const SILENCE_MS = 3 * STREAM_HEARTBEAT_MS;

/** The most that one line may hold, and all of one machine's sessions together. */
export const MAX_STREAM_BYTES = 4 * 1024 * 1024;
export const MAX_STREAM_SIZE = '4 MiB';

/** What `stream` keeps to on average. A desk allows twice as much. */
export const STREAM_PACE = {linesPerSecond: 100, bytesPerSecond: 1024 * 1024};

const board = {
  sessions: z.array(sharedSessionSchema).check(z.maxLength(SIZE_LIMITS.sessions)),
  unattended: z.int().check(z.gte(0)),
  warnings: warningsSchema,
};

const REPORTS = {
  snapshot: z.object({type: z.literal('snapshot'), atMs: time(), ...board}),
  change: z.object({type: z.literal('change'), atMs: time(), ...board, removed: z.array(token())}),
  heartbeat: z.object({type: z.literal('heartbeat'), atMs: time()}),
  result: z.object({
    type: z.literal('result'),
    atMs: time(),
    request: token(),
    outcome: z.enum(['sent', 'lost', 'refused', 'late']),
  }),
};

/** A line that `stream` writes. `atMs` is its machine's clock at that moment. */
export type ServerMessage = z.infer<(typeof REPORTS)[keyof typeof REPORTS]>;

/** What became of an answer. */
export type RemoteOutcome = z.infer<typeof REPORTS.result>['outcome'];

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
]);

export type ClientMessage = z.infer<typeof clientMessageSchema>;

const envelopeSchema = z.looseObject({version: z.int(), type: z.string()});

/** A line of either direction, as far as every version has it. Undefined for anything else. */
export function openLine(text: string): z.infer<typeof envelopeSchema> | undefined {
  return parseJson(text, envelopeSchema);
}

/** The cleaned report in an opened line. Null for a type that a later release added; undefined when malformed. */
export function readReport(opened: {type: string}): ServerMessage | null | undefined {
  if (!Object.hasOwn(REPORTS, opened.type)) return null;
  const schema = REPORTS[opened.type as ServerMessage['type']];
  // Parsing alone would describe every fault, and one line can hold millions.
  return z.validate(schema, opened) ? schema.parse(opened) : undefined;
}

/** One line of either direction, with its line break. */
export function encodeLine(message: ServerMessage | ClientMessage): string {
  return `${JSON.stringify({version: STREAM_VERSION, ...message})}\n`;
}
