// @bundle resume-session
import type {ResumeTarget} from '../core/closed-session.ts';
import type {JumpResult} from './jump.ts';

/** Opens the conversation again. Outside tmux, the caller runs the result's `attach` in its own terminal. Never throws. */
export async function resumeSession({label}: ResumeTarget): Promise<JumpResult> {
  return {reached: 'none', message: `${label} cannot be resumed yet.`};
}
