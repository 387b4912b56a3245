import * as z from 'zod/mini';
import type {ConversationItem, FileChange} from '../../../core/conversation.ts';
import {parseJson, pickTexts} from '../../../core/json.ts';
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
import {describeActivity, parseRolloutLine, readItemText, type RolloutItem} from '../rollout/line.ts';
import {errorText} from '../rollout/rollout.ts';

/** What one line of a rollout adds to the conversation. */
export type Entry =
  | {kind: 'items'; items: ConversationItem[]}
  /** The model called a tool. What the call does is written later, as items of their own. */
  | {kind: 'call'; callId: string; tool: string; summary: string}
  | {kind: 'output'; callId: string; isAborted: boolean}
  | {kind: 'end'; items: ConversationItem[]};

const MAX_CHANGES = 200;

const answersSchema = z.lazy(() => z.array(z.object({answer: z.string()})));

/** Undefined for a line that is no part of the conversation. Paths below `cwd` are made relative. */
export function parseEntry(bytes: Buffer, cwd: string): Entry | undefined {
  if (bytes.length > MAX_PARSED_BYTES) {
    const isItem = bytes.toString('latin1', 0, 200).includes('"item_completed"');
    return isItem ? {kind: 'items', items: [createNote(NOTES.tooLarge)]} : undefined;
  }
  const line = parseRolloutLine(bytes);
  const callId = line?.call_id ?? '';
  switch (line?.type) {
    case 'item_completed':
      return line.item && {kind: 'items', items: listItems(line.item, cwd)};
    case 'function_call':
    case 'custom_tool_call': {
      const {tool, detail} = describeActivity(line);
      return {kind: 'call', callId, tool, summary: detail};
    }
    case 'function_call_output':
    case 'custom_tool_call_output':
      return {kind: 'output', callId, isAborted: bytes.includes('"output":"aborted by user')};
    case 'turn_aborted':
      return {kind: 'end', items: [createNote(NOTES.interrupted)]};
    case 'task_complete':
      return {kind: 'end', items: line.error ? [createNote(errorText(line.error.message), true)] : []};
    default:
      return undefined;
  }
}

function listItems(item: RolloutItem, cwd: string): ConversationItem[] {
  const status = (item.status ?? 'completed') === 'completed' && !item.exit_code ? 'done' : 'failed';
  switch (item.type) {
    case 'UserMessage':
      return createTextItems('prompt', unwrapAnswers(readItemText(item)));
    case 'AgentMessage':
    case 'Plan':
      return createTextItems('message', readItemText(item));
    case 'CommandExecution': {
      const command = item.command?.at(-1) ?? '';
      if (item.source === 'user_shell') return createTextItems('prompt', `!${command}`);
      return [{kind: 'tool', tool: 'Bash', summary: cleanLine(command), status, changes: []}];
    }
    case 'FileChange': {
      const changes = Object.entries(item.changes ?? {})
        .slice(0, MAX_CHANGES)
        .map(([file, change]) => toFileChange(file, change, cwd));
      const summary = cleanLine(changes.map(({path}) => path).join(', '));
      return [{kind: 'tool', tool: 'Patch', summary, status, changes: status === 'done' ? changes : []}];
    }
    case 'ContextCompaction':
      return [createNote(NOTES.compacted)];
    default:
      return [];
  }
}

/** The answer to a question that did not stop the turn arrives as a message that holds JSON. */
function unwrapAnswers(text: string): string {
  const json = /^<send_user_message_question_reply>([^]*)<\//.exec(text)?.[1];
  const answers = json === undefined ? undefined : parseJson(json, answersSchema);
  return answers?.map(({answer}) => answer).join('\n') ?? text;
}

function toFileChange(file: string, change: unknown, cwd: string): FileChange {
  const fields = pickTexts(change, ['type', 'content', 'unified_diff', 'move_path']);
  const {type, content = '', unified_diff: diff = ''} = fields;
  const path = shortenPath(fields.move_path ?? file, cwd);
  if (type === 'add') return {path, added: countFileLines(content), removed: 0};
  if (type === 'delete') return {path, added: 0, removed: countFileLines(content)};
  // Any file headers come before the first hunk.
  return {path, ...countDiffLines(diff.slice(Math.max(0, diff.indexOf('@@'))).split('\n'))};
}
