import type {ClosedSession, ResumeTarget} from '../../core/closed-session.ts';
import type {ReplyContent} from '../../core/reply.ts';
import type {ConversationTarget} from '../../core/conversation.ts';
import type {Answer, AgentRequest} from '../../core/request.ts';
import type {Session} from '../../core/session.ts';
import {cleanLine} from '../../core/text.ts';
import {SECOND_MS} from '../../core/time.ts';
import type {KeyPress, Model, ReportQuery, View} from '../model.ts';
import type {ColorRole} from '../../core/terminal-text/theme.ts';

const MESSAGE_MS = 8 * SECOND_MS;

/** What `update` asks the runtime to do. */
export type BoardEffect =
  | {kind: 'answer'; session: Session; request: AgentRequest; answer: Answer}
  | {kind: 'reply'; session: Session; content: ReplyContent}
  | {kind: 'jump'; session: Session}
  | {kind: 'resume'; target: ResumeTarget}
  | {kind: 'dismiss'; closed: ClosedSession}
  | {kind: 'saveGrouping'; grouping: Model['grouping']}
  | {kind: 'chooseLocation'; session: Session; pid: number}
  | {kind: 'seen'; session: Session; seen: boolean}
  | {kind: 'mute'; sessionId: string | null; muted: boolean}
  | {kind: 'watchConversation'; watch: {target: ConversationTarget; turnCount: number} | null}
  | {kind: 'loadReport'; query: ReportQuery}
  | {kind: 'readLog' | 'setup' | 'suspend' | 'quit'};

/** The next model, and the effects to perform. */
export interface Transition {
  model: Model;
  effects: BoardEffect[];
}

/** A wait that the model asks for. It runs for as long as the model asks for its `id`, and ends in an `elapsed` event. */
export interface Timer {
  id: string;
  ms: number;
}

export type ActionHandler = (model: Model, key: KeyPress) => Transition;

export function isAnswer(effect: BoardEffect): effect is BoardEffect & {kind: 'answer'} {
  return effect.kind === 'answer';
}

export function transition(model: Model, ...effects: BoardEffect[]): Transition {
  return {model, effects};
}

/** Shows a message above the footer for a few seconds. */
export function withMessage(model: Model, text: string, role: ColorRole = 'plain'): Model {
  return {...model, message: {text: cleanLine(text, 600), role, untilMs: model.nowMs + MESSAGE_MS}};
}

/** Does nothing but show the reason. */
export function refuseKey(model: Model, reason: string): Transition {
  return transition(withMessage(model, reason, 'attention'));
}

/** Switches to a view, scrolled to its top. */
export function withView(model: Model, view: View): Model {
  return {...model, view, scroll: 0};
}

export function toList(model: Model): Model {
  return withView(model, {name: 'list'});
}
