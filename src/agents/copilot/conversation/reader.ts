import type {ConversationItem, FileChange} from '../../../core/conversation.ts';
import {loadModifiedAt} from '../../../store/reader.ts';
import {BackwardLines} from '../../../system/backward-lines.ts';
import type {CreateConversationReader} from '../../agent.ts';
import {
  countDiffLines,
  createNote,
  createTextItems,
  MAX_PARSED_BYTES,
  NOTES,
  shortenPath,
  TurnCollector,
} from '../../shared/conversation.ts';
import {
  asList,
  asObject,
  asText,
  eventsFile,
  isTypedPrompt,
  parseLine,
  readWorkspace,
  type SessionLine,
} from '../files.ts';
import {summarizeCall} from '../requests/describe.ts';

type ToolItem = ConversationItem & {kind: 'tool'};

/** What one line adds. A call's result comes on a later line with the same `callId`. */
interface Entry {
  items: ConversationItem[];
  callId?: string;
  result?: Pick<ToolItem, 'status' | 'changes'>;
  /** A call before this line that has no result will never get one. */
  endsCalls?: boolean;
}

export const createConversationReader: CreateConversationReader = (
  {configDir, conversationId},
  turnCount,
) => {
  const file = eventsFile(configDir, conversationId);
  let cwd = '';
  const lines = new BackwardLines(file, (bytes): Entry | undefined => {
    if (bytes.length > MAX_PARSED_BYTES) return {items: [createNote(NOTES.tooLarge)]};
    const line = parseLine(bytes);
    return line && !line.agentId ? toEntry(line, cwd) : undefined;
  });

  return ({reader}) => {
    const collector = new TurnCollector(turnCount);
    cwd = readWorkspace(configDir, conversationId, reader)?.cwd ?? '';
    // This read makes the reader watch the file, which does not exist before the first prompt.
    if (reader.read(file, loadModifiedAt) === undefined) return collector.toConversation();
    const results = new Map<string | undefined, Entry['result']>();
    let [bytesRead, haveCallsEnded] = [0, false];
    for (const {entry = {items: []}, bytes} of lines.read()) {
      if (entry.result) results.set(entry.callId, entry.result);
      haveCallsEnded ||= !!entry.endsCalls;
      const result = results.get(entry.callId) ?? (haveCallsEnded ? {status: 'failed' as const} : {});
      const items = entry.items.map((item) => (item.kind === 'tool' ? {...item, ...result} : item));
      if (!collector.add(items, bytesRead)) break;
      bytesRead += bytes;
    }
    lines.forgetUnused();
    return collector.toConversation();
  };
};

function toEntry({type, data}: SessionLine, cwd: string): Entry | undefined {
  const callId = asText(data.toolCallId);
  switch (type) {
    case 'user.message':
      return isTypedPrompt(data) ? {items: createTextItems('prompt', asText(data.content))} : undefined;
    case 'assistant.message':
      return {items: createTextItems('message', asText(data.content))};
    case 'tool.user_requested':
    case 'tool.execution_start': {
      const {tool, summary} = summarizeCall(asText(data.toolName), data.arguments);
      return {
        callId,
        items: [{kind: 'tool', tool, summary: shortenPath(summary, cwd), status: 'started', changes: []}],
      };
    }
    case 'tool.execution_complete': {
      const status = data.success && !asObject(data.shellExecution).exitCode ? 'done' : 'failed';
      return {callId, items: [], result: {status, changes: listChanges(data, cwd)}};
    }
    case 'abort':
      return {items: [createNote(NOTES.interrupted)], endsCalls: true};
    case 'session.error':
      return {items: [createNote(asText(data.message), true)]};
    case 'session.compaction_complete':
      return data.success ? {items: [createNote(NOTES.compacted)]} : undefined;
    default:
      return undefined;
  }
}

/** The result of an edit holds a git diff, with one part for each of its `fileEdits`. */
function listChanges({fileEdits, result}: SessionLine['data'], cwd: string): FileChange[] {
  const diffs = asText(asObject(result).detailedContent)
    .split(/^diff --git /m)
    .slice(1);
  return asList(fileEdits).map((edit, index) => {
    const lines = diffs[index]?.split('\n') ?? [];
    const hunks = lines.slice(lines.findIndex((line) => line.startsWith('@@')));
    return {path: shortenPath(asText(asObject(edit).path), cwd), ...countDiffLines(hunks)};
  });
}
