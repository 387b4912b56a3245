import type {Conversation} from '../../core/conversation.ts';
import type {ScreenLine} from '../../core/terminal-text/line.ts';
import {rawText} from '../text/raw-text.ts';

/** Untrusted Markdown as lines of at most `width` cells. */
export function layoutMarkdown(text: string, width: number): ScreenLine[] {
  return rawText(text, width).slice(0, Infinity);
}

/** A conversation as lines of at most `width` cells, the oldest first. `agentName` is the heading of the agent's part. */
export function layoutConversation({items}: Conversation, width: number, agentName = 'Agent'): ScreenLine[] {
  return items.flatMap((item) =>
    layoutMarkdown(item.kind === 'tool' ? `${agentName}: ${item.summary}` : item.text, width),
  );
}
