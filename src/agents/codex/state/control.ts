// What bellboard can do to a Codex session: reply to it, stop it, and continue it after a usage limit.
import {NO_TURN} from '../../../approvals/model/reply-status.ts';
import type {AgentSession} from '../../../core/session.ts';
import {MINUTE_MS} from '../../../core/time.ts';
import type {ReadContext} from '../../../store/reader.ts';
import {hasPassed} from '../../shared/session.ts';
import {lostTerminalAt} from './location.ts';
import type {Thread} from './threads.ts';
import type {Turn} from './turn.ts';

/** How long a row waits for a disconnected sidecar to continue it, before it needs the user again. */
const RECONNECT_MS = 5 * MINUTE_MS;

export const TERMINAL_MOVED_ON =
  'Its terminal has moved on to another conversation. Use /resume there, and type your reply.';

type Control = Pick<AgentSession, 'whyNoReply' | 'whyNoStop' | 'continuesAtMs'>;

export function describeControl(thread: Thread, turn: Turn | undefined, context: ReadContext): Control {
  const hasTerminal = lostTerminalAt(thread, context) === null;
  const continuesAtMs = hasTerminal ? findContinueTime(thread, turn, context) : null;
  const whyNoDaemon = explainMissingDaemon(thread);
  if (whyNoDaemon) return {whyNoReply: whyNoDaemon, whyNoStop: whyNoDaemon, continuesAtMs};
  return {
    // The daemon would still run the turn, with nobody there to see it.
    whyNoReply: hasTerminal ? null : 'Its terminal has closed. Jump to the session to open it again.',
    // A stop also cancels the plan to continue.
    whyNoStop: thread.snapshot?.status === 'active' || continuesAtMs !== null ? null : NO_TURN,
    continuesAtMs,
  };
}

function explainMissingDaemon({codex, isConnected, isOrphaned}: Thread): string | undefined {
  if (isOrphaned) return "Codex's daemon has stopped. Start Codex again with `codex resume`.";
  if (codex.mode !== 'daemon')
    return "This session runs outside Codex's daemon, as after --no-daemon or -c, so only its terminal can control it.";
  if (!isConnected) return "bellboard is not connected to Codex's daemon. `bellboard doctor` says why.";
  return undefined;
}

function findContinueTime(thread: Thread, turn: Turn | undefined, context: ReadContext): number | null {
  const {snapshot, isConnected, isOrphaned} = thread;
  const retryAtMs = turn?.end?.retryAtMs;
  if (!context.settings.replies.continueAfterLimit || !retryAtMs || !snapshot || isOrphaned) return null;
  if (snapshot.status === 'active' || snapshot.noContinueTurnIds?.includes(turn.id)) return null;
  // A restart of the sidecar must not make the session a need for a moment.
  return isConnected || !hasPassed(retryAtMs + RECONNECT_MS, context) ? retryAtMs : null;
}
