import type {Conversation, ConversationItem, FileChange} from '../../core/conversation.ts';
import {clip, gap, lineWidth, type ScreenLine, span} from '../../core/terminal-text/line.ts';
import {clipMiddle} from '../../core/terminal-text/width.ts';
import {cleanLine, plural} from '../../core/text.ts';
import {layoutMarkdown} from './markdown.ts';
import {prefixLines, wrapSpans} from './wrap-spans.ts';

export {layoutMarkdown};

type ToolItem = ConversationItem & {kind: 'tool'};
type TextItem = Exclude<ConversationItem, ToolItem>;

const INDENT = 2;
/** Of the calls between two messages, this many of the last get a line of their own. */
const CALLS_SHOWN = 3;
const CALL_MARKS = {started: span('◐ ', 'accent'), done: span('· ', 'faint'), failed: span('✗ ', 'danger')};

/** The lines of the messages in the last layout, by width and text. A live conversation changes only at its end. */
let messageLines = new Map<string, ScreenLine[]>();

/** A conversation as lines of at most `width` cells, the oldest first. `agentName` is the heading of the agent's part. */
export function layoutConversation({items}: Conversation, width: number, agentName = 'Agent'): ScreenLine[] {
  const known = messageLines;
  messageLines = new Map();
  const room = Math.max(2, width - INDENT);

  function layoutText(item: TextItem): ScreenLine[] {
    if (item.kind === 'prompt') return wrapSpans([span(item.text.trim())], room);
    if (item.kind === 'note') {
      const [mark, role] = item.isError ? (['✗ ', 'danger'] as const) : (['─ ', 'faint'] as const);
      return prefixLines(wrapSpans([span(item.text, role)], room - 2), span(mark, role), gap(2));
    }
    const key = `${room} ${item.text}`;
    const lines = known.get(key) ?? layoutMarkdown(item.text, room);
    messageLines.set(key, lines);
    return lines;
  }

  let isAgentSpeaking = false;
  const blocks = groupCalls(items).map((block) => {
    const kind = Array.isArray(block) ? 'tool' : block.kind;
    const lines = prefixLines(
      Array.isArray(block) ? layoutCalls(block, room) : layoutText(block),
      gap(INDENT),
    );
    const hasHeading = kind === 'prompt' || (kind !== 'note' && !isAgentSpeaking);
    if (kind !== 'note') isAgentSpeaking = kind !== 'prompt';
    const heading = kind === 'prompt' ? span('You', 'asking', true) : span(agentName, 'accent', true);
    return hasHeading ? [clip([heading], width), ...lines] : lines;
  });
  return blocks.flatMap((lines, index) => (index > 0 ? [[], ...lines] : lines));
}

/** The items, with each run of tool calls as one list. */
function groupCalls(items: ConversationItem[]): (TextItem | ToolItem[])[] {
  const blocks: (TextItem | ToolItem[])[] = [];
  for (const item of items) {
    const last = blocks.at(-1);
    if (item.kind !== 'tool') blocks.push(item);
    else if (Array.isArray(last)) last.push(item);
    else blocks.push([item]);
  }
  return blocks;
}

/** A count of the earlier calls, each changed file, and the last calls, in the order in which they happened. */
function layoutCalls(calls: ToolItem[], width: number): ScreenLine[] {
  const others = calls.filter(({changes}) => changes.length === 0);
  const counted = new Set(others.length > CALLS_SHOWN + 1 ? others.slice(0, -CALLS_SHOWN) : []);
  const rows = new Map<ToolItem | string, ToolItem | FileChange>();
  const totals = new Map<string, FileChange>();
  for (const call of calls) {
    if (call.changes.length === 0 && !counted.has(call)) rows.set(call, call);
    for (const {path, added, removed} of call.changes) {
      const before = totals.get(path) ?? {added: 0, removed: 0};
      const total = {path, added: before.added + added, removed: before.removed + removed};
      totals.set(path, total);
      rows.set(path, total);
    }
  }
  const lines = [...rows.values()].map((row) => ('path' in row ? layoutChange(row, width) : layoutCall(row)));
  return [...(counted.size > 0 ? [layoutCount([...counted])] : []), ...lines].map((line) =>
    clip(line, width),
  );
}

function layoutCall({status, tool, summary}: ToolItem): ScreenLine {
  return [
    CALL_MARKS[status],
    span(cleanLine(`${tool} ${summary}`), status === 'started' ? 'plain' : 'faint'),
  ];
}

function layoutCount(calls: ToolItem[]): ScreenLine {
  const counts = new Map<string, number>();
  for (const {tool} of calls) counts.set(tool, (counts.get(tool) ?? 0) + 1);
  const tools = [...counts].map(([tool, count]) => `${count} ${tool}`).join(', ');
  return [CALL_MARKS.done, span(cleanLine(`${plural(calls.length, 'earlier call')}: ${tools}`), 'faint')];
}

function layoutChange({path, added, removed}: FileChange, width: number): ScreenLine {
  const counts = [span(` +${added}`, 'good'), span(` -${removed}`, removed > 0 ? 'danger' : 'faint')];
  return [span('± ', 'faint'), span(clipMiddle(cleanLine(path), width - 2 - lineWidth(counts))), ...counts];
}
