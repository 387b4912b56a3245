import type {Answer, AgentRequest} from '../../core/request.ts';
import type {Session} from '../../core/session.ts';
import {cleanLine} from '../../core/text.ts';
import {SECOND_MS} from '../../core/time.ts';
import type {Key, Model, ReportQuery, View} from '../model.ts';
import type {Tone} from '../../core/terminal-text/theme.ts';

const MESSAGE_MS = 8 * SECOND_MS;

/** What the board asks the world to do. */
export type Effect =
  | {kind: 'answer'; session: Session; request: AgentRequest; answer: Answer}
  | {kind: 'jump'; session: Session}
  | {kind: 'place'; session: Session; pid: number}
  | {kind: 'seen'; session: Session; seen: boolean}
  | {kind: 'mute'; sessionId: string | null; muted: boolean}
  | {kind: 'loadReport'; query: ReportQuery}
  | {kind: 'readLog' | 'setup' | 'suspend' | 'quit'};

/** The next model, and what to do on the way. */
export interface Step {
  model: Model;
  effects: Effect[];
}

/** A wait that the model asks for. It runs for as long as the model asks for its `id`, and ends in an `elapsed` event. */
export interface Timer {
  id: string;
  ms: number;
}

/** What one action does. */
export type Handler = (model: Model, key: Key) => Step;

export function isAnswer(effect: Effect): effect is Effect & {kind: 'answer'} {
  return effect.kind === 'answer';
}

/** A step to that model. */
export function step(model: Model, ...effects: Effect[]): Step {
  return {model, effects};
}

/** The model, with a passing message above the footer. */
export function saying(model: Model, text: string, tone: Tone = 'plain'): Model {
  return {...model, message: {text: cleanLine(text, 600), tone, untilMs: model.nowMs + MESSAGE_MS}};
}

/** A step that does nothing but say why. */
export function refuse(model: Model, reason: string): Step {
  return step(saying(model, reason, 'attention'));
}

/** The model in another view, at its start. */
export function showing(model: Model, view: View): Model {
  return {...model, view, scroll: 0};
}
