import type {ConversationItem, FileChange} from '../../../core/conversation.ts';
import {bestEffort} from '../../../core/errors.ts';
import {isObject, pickTexts} from '../../../core/json.ts';
import {cleanLine} from '../../../core/text.ts';
import {
  countDiffLines,
  countFileLines,
  createNote,
  createTextItems,
  MAX_PARSED_BYTES,
  NOTES,
} from '../../shared/conversation.ts';
import {describeError, listParts, readContentText, summarizeCall} from '../messages.ts';

type ToolItem = Extract<ConversationItem, {kind: 'tool'}>;

/** One line of a transcript. The lines form a tree, in which a conversation is the path from the last line to the root. */
export interface Entry {
  id: string;
  parentId: string | null;
  items: ConversationItem[];
  /** The tool calls that follow the items. Their `changes` apply if they succeed. */
  calls?: {callId: string; item: ToolItem}[];
  result?: {callId: string; isError: boolean; lines: Omit<FileChange, 'path'> | undefined};
}

/** Undefined for the header, and for a damaged line. Paths below `cwd` are made relative. */
export function parseEntry(bytes: Buffer, cwd: string): Entry | undefined {
  if (bytes.length > MAX_PARSED_BYTES) {
    const [, id, parentId = null] =
      /"id":"([^"]+)","parentId":(?:"([^"]+)"|null)/.exec(bytes.toString('latin1', 0, 300)) ?? [];
    return id ? {id, parentId, items: [createNote(NOTES.tooLarge)]} : undefined;
  }
  const line: unknown = bestEffort(() => JSON.parse(bytes.toString()));
  const {type, id, parentId = null} = pickTexts(line, ['type', 'id', 'parentId']);
  if (!isObject(line) || !id || type === 'session') return undefined;
  const items = type === 'compaction' ? [createNote(NOTES.compacted)] : [];
  return {id, parentId, items, ...(isObject(line.message) && parseMessage(line.message, cwd))};
}

function parseMessage(message: Record<string, unknown>, cwd: string): Partial<Entry> {
  const {
    stopReason,
    errorMessage,
    command = '',
    toolCallId = '',
  } = pickTexts(message, ['stopReason', 'errorMessage', 'command', 'toolCallId']);
  switch (message.role) {
    case 'user':
      return {items: createTextItems('prompt', readContentText(message.content))};
    case 'bashExecution':
      return {items: createTextItems('prompt', `!${command}`)};
    case 'toolResult': {
      const {diff} = pickTexts(message.details, ['diff']);
      const lines = diff === undefined ? undefined : countDiffLines(diff.split('\n'));
      return {result: {callId: toolCallId, isError: message.isError === true, lines}};
    }
    case 'assistant': {
      const items = createTextItems('message', readContentText(message.content));
      if (stopReason === 'aborted') return {items: [...items, createNote(NOTES.interrupted)]};
      if (stopReason === 'error') return {items: [...items, createNote(describeError(errorMessage), true)]};
      const calls = listParts(message.content).filter(({type}) => type === 'toolCall');
      return {items, calls: calls.map((call) => ({callId: String(call.id), item: toToolItem(call, cwd)}))};
    }
    default:
      return {};
  }
}

function toToolItem(call: Record<string, unknown>, cwd: string): ToolItem {
  const tool = cleanLine(String(call.name));
  const summary = summarizeCall(call.arguments, cwd);
  const {content = ''} = pickTexts(call.arguments, ['content']);
  const changes =
    tool === 'write' || tool === 'edit' ? [{path: summary, added: countFileLines(content), removed: 0}] : [];
  return {kind: 'tool', tool, summary, status: 'started', changes};
}
