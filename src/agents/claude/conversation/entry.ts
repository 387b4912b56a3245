import * as z from 'zod/mini';
import type {ConversationItem, FileChange} from '../../../core/conversation.ts';
import {parseJson} from '../../../core/json.ts';
import {cleanLine} from '../../../core/text.ts';
import {
  countDiffLines,
  countFileLines,
  createNote,
  createTextItems,
  MAX_PARSED_BYTES,
  NOTES,
  shortenPath,
} from '../../shared/conversation.ts';
import {isTaskNotice} from '../hook/payload.ts';
import {blockSchema, type ContentBlock, readLineLink} from '../transcript/line.ts';
import {summarizeCall} from '../transcript/tools.ts';

/** What one line of a transcript adds to the conversation. */
export interface Entry {
  id: string | undefined;
  /** Null for the first line of a conversation. */
  parentId: string | null | undefined;
  /** The lines of one reply share it. */
  messageId?: string;
  atMs: number;
  /** When a person typed it, or 0 for any other line. */
  sentAtMs: number;
  /** A tool call has its id, by which its result is found. */
  items: (ConversationItem & {callId?: string})[];
  results: CallResult[];
}

export interface CallResult {
  callId: string;
  status: 'done' | 'failed';
  changes: FileChange[];
}

/** A field with another shape reads as missing, so that its line stays a link in the chain. */
const optional = <T extends z.ZodMiniType>(schema: T) => z.catch(z.optional(schema), undefined);

const lineSchema = z.lazy(() => {
  const [text, flag] = [optional(z.string()), optional(z.boolean())];
  const content = optional(z.union([z.string(), z.array(blockSchema)]));
  const origin = optional(z.object({kind: text}));
  const hunks = optional(z.array(z.object({lines: z.array(z.string())})));
  return z.object({
    type: z.string(),
    subtype: text,
    uuid: text,
    parentUuid: optional(z.nullable(z.string())),
    logicalParentUuid: text,
    timestamp: text,
    sentAtMs: optional(z.number()),
    cwd: text,
    origin,
    promptSource: text,
    rowSource: text,
    turnOrigin: text,
    scheduledTaskId: text,
    isMeta: flag,
    isSidechain: flag,
    isCompactSummary: flag,
    isApiErrorMessage: flag,
    content: text,
    message: optional(z.object({id: text, model: text, content})),
    attachment: optional(z.object({prompt: content, origin, timestamp: text})),
    toolUseResult: optional(z.object({type: text, filePath: text, content: text, structuredPatch: hunks})),
  });
});

type Line = z.infer<typeof lineSchema>;

/** Most of a transcript's bytes are copies of prompts and requests, which show their type in their first bytes. */
const UNWANTED = /^\{"type":"(?:api-request|file-history)|"attachment":\{"type":"(?!queued_command)/;

/** How Claude Code records a queued reply that our plugin refused. The groups are the reason and the reply. */
const BLOCKED_REPLY =
  /^UserPromptSubmit operation blocked by hook:\s+bellboard: (.+)\s+Original prompt: ([^]*)/;

/** Undefined for a line that is no part of the conversation. */
export function parseEntry(bytes: Buffer): Entry | undefined {
  const start = bytes.toString('latin1', 0, 400);
  const isUnwanted = UNWANTED.test(start.slice(0, 160));
  if (isUnwanted || bytes.length > MAX_PARSED_BYTES) return toUnparsedEntry(bytes, start, isUnwanted);
  const line = parseJson(bytes.toString(), lineSchema);
  if (!line || line.isSidechain) return undefined;
  const [items, results] = [listItems(line), listResults(line)];
  if (line.uuid === undefined && items.length + results.length === 0) return undefined;
  const atMs = Date.parse(line.timestamp ?? '') || 0;
  return {
    id: line.uuid,
    // A compaction starts a new chain, and names the line before it apart.
    parentId: line.logicalParentUuid ?? line.parentUuid,
    messageId: line.message?.id,
    atMs,
    sentAtMs: items[0]?.kind === 'prompt' ? findSentAt(line, atMs) : 0,
    items,
    results,
  };
}

function toUnparsedEntry(bytes: Buffer, start: string, isUnwanted: boolean): Entry | undefined {
  const link = readLineLink(bytes, undefined);
  if (!link) return undefined;
  const callId = /"tool_use_id":"([^"]+)/.exec(start)?.[1];
  return {
    ...link,
    atMs: 0,
    items: isUnwanted || callId ? [] : [createNote(NOTES.tooLarge)],
    results: callId ? [{callId, status: 'done', changes: []}] : [],
  };
}

function findSentAt({origin, attachment, promptSource = 'typed', rowSource, sentAtMs}: Line, atMs: number) {
  if (attachment)
    return attachment.origin?.kind === 'human' ? Date.parse(attachment.timestamp ?? '') || 0 : 0;
  const isTyped = origin?.kind === 'human' && ['typed', 'queued'].includes(promptSource);
  // A `!command` has no origin.
  return isTyped || rowSource === 'local' ? (sentAtMs ?? atMs) : 0;
}

function toBlocks(content: string | ContentBlock[] = []): ContentBlock[] {
  return typeof content === 'string' ? [{type: 'text', text: content}] : content;
}

function listItems(line: Line): Entry['items'] {
  const blocks = toBlocks(line.message?.content ?? line.attachment?.prompt);
  switch (line.type) {
    case 'assistant':
      if (line.isApiErrorMessage) return [createNote(blocks[0]?.text ?? 'API error', true)];
      // Claude Code's own filler, such as "No response requested."
      if (line.message?.model === '<synthetic>') return [];
      return blocks.flatMap((block) => listReplyItems(block, line.cwd ?? ''));
    case 'user':
    case 'attachment':
      return listInputItems(line, blocks);
    case 'system':
      if (line.subtype === 'compact_boundary') return [createNote(NOTES.compacted)];
      return line.subtype === 'informational' && line.content
        ? [createNote(line.content.replace(BLOCKED_REPLY, '$1 The reply was: $2'))]
        : [];
    default:
      return [];
  }
}

function listReplyItems(
  {type, text = '', id, name = '', input = {}}: ContentBlock,
  cwd: string,
): Entry['items'] {
  if (type === 'text') return createTextItems('message', text);
  if (type !== 'tool_use') return [];
  const summary = summarizeCall(name, input, cwd);
  return [{kind: 'tool', tool: cleanLine(name, 80), summary, status: 'started', changes: [], callId: id}];
}

function listInputItems(line: Line, blocks: ContentBlock[]): ConversationItem[] {
  if (line.isCompactSummary || blocks.some(({type}) => type === 'tool_result')) return [];
  const text = blocks
    .map((block) => block.text ?? `[${block.type}]`)
    .filter((part) => !/^<(?:system-reminder|ide_\w+)>/.test(part))
    .join('\n');
  const readTag = (name: string) => new RegExp(`<${name}>([^]*?)</${name}>`).exec(text.slice(0, 8000))?.[1];
  if (isTaskNotice(text)) return [createNote(readTag('summary') ?? 'A background task ended')];
  // The prompt of a timer, or of another session, is hidden from the user but starts a turn.
  if (line.isMeta)
    return line.turnOrigin ? [createNote(`${line.scheduledTaskId ? 'Timer' : 'Received'}: ${text}`)] : [];
  if (text.startsWith('[Request interrupted by user')) return [createNote(NOTES.interrupted)];
  if (/^<(?:local-command|bash-std)/.test(text)) return [];
  if (text.startsWith('<bash-input>')) return createTextItems('prompt', `!${readTag('bash-input') ?? ''}`);
  if (!text.startsWith('<command-')) return createTextItems('prompt', text);
  const command = `${readTag('command-name') ?? ''} ${readTag('command-args') ?? ''}`.trim();
  if (command === '/clear') return [createNote('The conversation was cleared')];
  // The compaction has its own note. A `/compact` from the board has no `rowSource`, so it would look like a skill.
  if (readTag('command-name') === '/compact') return [];
  // A skill starts a turn. Claude Code answers the other commands itself.
  return line.rowSource === 'local' && !line.origin ? [] : createTextItems('prompt', command);
}

function listResults(line: Line): CallResult[] {
  return toBlocks(line.message?.content).flatMap(({tool_use_id: callId, is_error: isError}): CallResult[] =>
    callId ? [{callId, status: isError ? 'failed' : 'done', changes: isError ? [] : listChanges(line)}] : [],
  );
}

function listChanges({toolUseResult: result, cwd = ''}: Line): FileChange[] {
  if (!result?.filePath || !result.structuredPatch) return [];
  const counts =
    result.type === 'create'
      ? {added: countFileLines(result.content ?? ''), removed: 0}
      : countDiffLines(result.structuredPatch.flatMap(({lines}) => lines));
  return [{path: shortenPath(result.filePath, cwd), ...counts}];
}
