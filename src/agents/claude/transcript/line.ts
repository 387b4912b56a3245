import * as z from 'zod/mini';
import {parseJson} from '../../../core/json.ts';

const text = z.optional(z.string());
const count = z.nullish(z.number());
const flag = z.optional(z.boolean());

export const blockSchema = z.object({
  type: z.string(),
  text,
  id: text,
  name: text,
  input: z.optional(z.record(z.string(), z.unknown())),
  tool_use_id: text,
  is_error: z.nullish(z.boolean()),
});

const lineSchema = z.object({
  type: z.string(),
  subtype: text,
  operation: z.catch(text, undefined),
  timestamp: text,
  uuid: text,
  parentUuid: z.nullish(z.string()),
  origin: z.catch(z.optional(z.object({kind: text})), undefined),
  promptSource: z.catch(text, undefined),
  sentAtMs: z.catch(count, undefined),
  turnOrigin: z.catch(text, undefined),
  scheduledTaskId: z.catch(text, undefined),
  content: z.catch(text, undefined),
  quotaLimits: z.catch(z.optional(z.object({resetsAt: count})), undefined),
  cwd: text,
  requestedModel: text,
  permissionMode: z.catch(text, undefined),
  isMeta: flag,
  isCompactSummary: flag,
  isApiErrorMessage: flag,
  error: z.catch(text, undefined),
  message: z.optional(
    z.object({
      model: text,
      stop_reason: z.nullish(z.string()),
      content: z.union([z.string(), z.array(blockSchema)]),
      usage: z.optional(
        z.object({input_tokens: count, cache_creation_input_tokens: count, cache_read_input_tokens: count}),
      ),
    }),
  ),
  toolUseId: text,
  call: z.optional(z.object({id: z.string(), at: text})),
  attachment: z.optional(z.object({toolUseID: text})),
  compactMetadata: z.optional(z.object({trigger: text, postTokens: count})),
  pendingBackgroundAgentCount: count,
  aiTitle: text,
  customTitle: text,
  prNumber: z.catch(z.optional(z.int().check(z.positive())), undefined),
  prUrl: z.catch(text, undefined),
});

export type TranscriptLine = z.infer<typeof lineSchema>;
export type ContentBlock = z.infer<typeof blockSchema>;

/** Most of a transcript's bytes are copies of prompts and requests, which show their type in their first bytes. */
const UNWANTED =
  /^\{"type":"(?:api-request|file-history|queue-operation(?!","operation":"dequeue|.*"content":"\/compact))|"attachment":\{"type":"(?!hook_permission_decision)/;

/** One line of a transcript, or undefined when it says nothing about the session's state. */
export function parseLine(bytes: Buffer): TranscriptLine | undefined {
  return UNWANTED.test(bytes.toString('latin1', 0, 200))
    ? undefined
    : parseJson(bytes.toString(), lineSchema);
}

/** A line's place in the conversation. `sentAtMs` is 0 unless the line is a prompt that a person sent. */
export interface LineLink {
  id: string;
  parentId: string;
  sentAtMs: number;
}

const ID_FIELD = ',"uuid":"';
const ID_LENGTH = 36;

/** Undefined for a line that is no part of the conversation. A line that was not parsed is still a link in the chain. */
export function readLineLink(bytes: Buffer, line: TranscriptLine | undefined): LineLink | undefined {
  if (!line) {
    const parentId = /^\{"parentUuid":"([^"]*)/.exec(bytes.toString('latin1', 0, 60))?.[1];
    if (parentId === undefined) return undefined;
    const start = bytes.lastIndexOf(ID_FIELD) + ID_FIELD.length;
    return {id: bytes.toString('latin1', start, start + ID_LENGTH), parentId, sentAtMs: 0};
  }
  if (line.uuid === undefined) return undefined;
  // The prompt that runs a skill names no source.
  const isSent = line.origin?.kind === 'human' && ['typed', 'queued'].includes(line.promptSource ?? 'typed');
  const sentAtMs = isSent ? (line.sentAtMs ?? (Date.parse(line.timestamp ?? '') || 0)) : 0;
  return {id: line.uuid, parentId: line.parentUuid ?? '', sentAtMs};
}
