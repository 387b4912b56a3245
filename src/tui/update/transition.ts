import type {Answer, AgentRequest} from '../../core/request.ts';
import type {Session} from '../../core/session.ts';
import {cleanLine} from '../../core/text.ts';
import {SECOND_MS} from '../../core/time.ts';
import type {KeyPress, Model, ReportQuery, View} from '../model.ts';
import type {ColorRole} from '../../core/terminal-text/theme.ts';

const MESSAGE_MS = 8 * SECOND_MS;

/** What the board asks the world to do. */
export type BoardEffect =
  | {kind: 'answer'; session: Session; request: AgentRequest; answer: Answer}
  | {kind: 'jump'; session: Session}
  | {kind: 'chooseLocation'; session: Session; pid: number}
  | {kind: 'seen'; session: Session; seen: boolean}
  | {kind: 'mute'; sessionId: string | null; muted: boolean}
  | {kind: 'loadReport'; query: ReportQuery}
  | {kind: 'readLog' | 'setup' | 'suspend' | 'quit'};

/** The next model, and what to do on the way. */
export interface Transition {
  model: Model;
  effects: BoardEffect[];
}

/** A wait that the model asks for. It runs for as long as the model asks for its `id`, and ends in an `elapsed` event. */
export interface Timer {
  id: string;
  ms: number;
}

/** What one action does. */
export type ActionHandler = (model: Model, key: KeyPress) => Transition;

export function isAnswer(effect: BoardEffect): effect is BoardEffect & {kind: 'answer'} {
  return effect.kind === 'answer';
}

/** A step to that model. */
export function transition(model: Model, ...effects: BoardEffect[]): Transition {
  return {model, effects};
}

/** The model, with a passing message above the footer. */
export function withMessage(model: Model, text: string, role: ColorRole = 'plain'): Model {
  return {...model, message: {text: cleanLine(text, 600), role, untilMs: model.nowMs + MESSAGE_MS}};
}

/** A step that does nothing but say why. */
export function refuseKey(model: Model, reason: string): Transition {
  return transition(withMessage(model, reason, 'attention'));
}

/** The model in another view, at its start. */
export function withView(model: Model, view: View): Model {
  return {...model, view, scroll: 0};
}
