import type {AgentRequest} from '../../core/request.ts';
import type {Session} from '../../core/session.ts';
import {type ScreenLine, span} from '../../core/terminal-text/line.ts';
import {type Model, type Row, selectedRequest, selectedRow, selectedSession, type Size} from '../model.ts';
import {indent, rule} from '../text/widgets.ts';
import {conversationLines, lastLines, problemLines} from './conversation.ts';
import {INSET} from './geometry.ts';
import {requestHeading, requestPreview} from './request.ts';
import {sessionFacts, sessionName, sessionStatus, sessionSummary, sessionTitle} from './session.ts';

/** The parts of the detail pane, from top to bottom. */
export interface Detail {
  title: ScreenLine[];
  conversation: ScreenLine[];
  request: ScreenLine[];
}

/** The room that the detail pane has. Beside the list, its title has no rule and its text is not indented. */
export interface DetailBox extends Size {
  isSideBySide: boolean;
}

interface RequestPreview {
  lines: ScreenLine[];
  shows: 'nothing' | 'part' | 'all';
}

/** The request gets its room first, and the conversation fills what is left. */
export function layoutDetail(model: Model, box: DetailBox): Detail {
  const row = selectedRow(model);
  if (!row || box.height < 2) return {title: [], conversation: [], request: []};
  const {width, height} = measureText(box);
  const title = layoutTitle(model, row, box);
  if (!selectedRequest(model))
    return {title, conversation: layoutLastTurns(model, {width, height}), request: []};

  const request = previewSelectedRequest(model, box).lines;
  const said = lastLines(conversationLines(model, width, true), height - request.length - 1, '↑ earlier');
  // Without the dashed line, the agent's words could pass for a part of the request.
  const conversation = said.length > 0 ? [...said, [span('╌'.repeat(width), 'faint')]] : [];
  return {title, conversation, request};
}

function layoutTitle(model: Model, row: Row, box: DetailBox): ScreenLine[] {
  const {width, height} = measureText(box);
  const lineCount = box.height - height;
  const [name, facts] = [sessionName(row, width), sessionFacts(row, model, width)];
  if (box.isSideBySide) return [name, facts, []].slice(0, lineCount);
  if (lineCount === 1) return [rule(sessionTitle(row, model, box.width - 6), box.width)];
  return [rule(name, box.width), ...indent([facts], INSET)];
}

/** The room under the title. In a narrow pane, the facts need a line of their own. */
export function measureText({width, height, isSideBySide}: DetailBox): Size {
  if (!isSideBySide) return {width: width - INSET, height: height - (width < 60 && height >= 10 ? 2 : 1)};
  return {width, height: height - (height >= 14 ? 3 : height >= 8 ? 2 : 1)};
}

/** The selected request as the detail pane shows it. This depends on the pane's size, and never on the conversation. */
export function previewSelectedRequest(model: Model, box: DetailBox): RequestPreview {
  const [session, request] = [selectedSession(model), selectedRequest(model)];
  if (!session || !request || box.height < 2) return {lines: [], shows: 'nothing'};
  return previewRequest(model, session, request, measureText(box));
}

function previewRequest(model: Model, session: Session, request: AgentRequest, size: Size): RequestPreview {
  const heading = requestHeading(session, request, model.board, size.width);
  if (heading.length >= size.height) return {lines: heading.slice(0, size.height), shows: 'nothing'};
  const {lines, whole} = requestPreview(request, model, size.width, size.height - heading.length);
  return {lines: [...heading, ...lines], shows: whole ? 'all' : 'part'};
}

function layoutLastTurns(model: Model, {width, height}: Size): ScreenLine[] {
  const lines = layoutWholeConversation(model, width);
  const hasConversation = conversationLines(model, width).length > 0;
  const hint = model.replyField ? '↑ earlier' : '↑ space shows earlier lines';
  return hasConversation ? lastLines(lines, height, hint) : lines.slice(0, height);
}

/** The selected row's conversation, and what the session waits for. Without a conversation, it is the row's summary. */
export function layoutWholeConversation(model: Model, width: number): ScreenLine[] {
  const [session, turns] = [selectedSession(model), conversationLines(model, width)];
  const parts =
    turns.length > 0
      ? [turns, session ? sessionStatus(session, width) : []]
      : [session ? sessionSummary(session, width) : [], problemLines(model, width)];
  return parts.filter((part) => part.length > 0).flatMap((part, index) => (index > 0 ? [[], ...part] : part));
}
