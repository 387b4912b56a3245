import {AGENT_INFOS} from '../../agents/registry.ts';
import {type Conversation, failAbandonedCalls} from '../../core/conversation.ts';
import {type ScreenLine, span} from '../../core/terminal-text/line.ts';
import {capitalize, cleanLine} from '../../core/text.ts';
import {conversationKey, type Model, selectedRow, selectedSession} from '../model.ts';
import {paragraph} from '../text/widgets.ts';

/** The selected row's conversation, once it has been read and has anything in it. */
export function selectedConversation(model: Model): Conversation | undefined {
  const result = selectedResult(model);
  return result && 'items' in result && result.items.length > 0 ? result : undefined;
}

function selectedResult(model: Model) {
  const row = selectedRow(model);
  return row && model.conversation?.key === conversationKey(row) ? model.conversation.result : null;
}

/** Why the selected row's conversation cannot be shown, if that is known. */
export function problemLines(model: Model, width: number): ScreenLine[] {
  const result = selectedResult(model);
  return result && 'problem' in result ? paragraph(cleanLine(result.problem), width, 'faint') : [];
}

/** The agent's name in one word, such as "Claude". A host may have an agent that this build does not know. */
export function agentName(agent: string): string {
  const words = AGENT_INFOS.flatMap(({name}) => name.split(' '));
  return words.find((word) => word.toLowerCase() === agent) ?? cleanLine(capitalize(agent));
}

const laidOut = new WeakMap<Conversation, {key: string; lines: ScreenLine[]}>();

/**
 * All lines of the selected conversation. `untilLastWords` leaves out the tool calls after the last prompt or message.
 * The result is remembered, since every frame asks for it again.
 */
export function conversationLines(model: Model, width: number, untilLastWords = false): ScreenLine[] {
  const [row, conversation, layout] = [
    selectedRow(model),
    selectedConversation(model),
    model.conversationLayout,
  ];
  if (!row || !conversation || !layout) return [];
  const session = selectedSession(model);
  // A resumed session is idle. One that is done may still run a shell command of the user's.
  const mayRunCalls = !!session && session.state !== 'idle';
  const key = `${width}:${untilLastWords}:${mayRunCalls}`;
  const known = laidOut.get(conversation);
  if (known?.key === key) return known.lines;
  const end = untilLastWords ? conversation.items.findLastIndex(({kind}) => kind !== 'tool') + 1 : Infinity;
  const shown = {...conversation, items: failAbandonedCalls(conversation.items, mayRunCalls).slice(0, end)};
  const lines = layout.layoutConversation(shown, width, agentName(row.agent));
  laidOut.set(conversation, {key, lines});
  return lines;
}

/** The last `height` lines. If there are more, the first line says so. */
export function lastLines(lines: ScreenLine[], height: number, hint: string): ScreenLine[] {
  if (lines.length <= height) return lines;
  if (height < 4) return height > 0 ? lines.slice(-height) : [];
  return [[span(hint, 'faint')], ...lines.slice(1 - height)];
}
