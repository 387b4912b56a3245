import type {AgentRequest, Answer} from '../../../core/request.ts';
import type {SessionReport} from './report.ts';

/** A sentence that says why the agent did not take a reply or a stop. Null when it did. */
export type Refusal = string | null;

/** What a plugin can do in its agent. The runtime checks the settings first, and catches every error. */
export interface PluginActions {
  /**
   * Gives the agent a person's answer, which fits the request. It is called at most once for a request. Report the
   * session without the request once the agent has closed it. If this throws, the request is left to the terminal.
   */
  answer(report: SessionReport, request: AgentRequest, answer: Answer): void | Promise<void>;
  /** Sends the user's next prompt. The runtime holds a reply back until the turn has ended and no request is open. */
  reply(report: SessionReport, text: string): Refusal | Promise<Refusal>;
  /** Interrupts the turn. It is called only during a turn, or while a request is open. */
  stop(report: SessionReport): Refusal | Promise<Refusal>;
  /** Brings the session to the front, for an agent that has several sessions in one terminal. */
  show?(report: SessionReport): void | Promise<void>;
}
