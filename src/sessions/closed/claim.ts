import type {ResumeTarget} from '../../core/closed-session.ts';
import {isLocal, type Session} from '../../core/session.ts';
import {listChildren, livenessOf, processRef, readCommandLine} from '../../system/process/index.ts';
import {readBoard} from '../board.ts';
import {hasLostTerminal, toClosedId} from '../model/closed-list.ts';
import {resumeClaims, withClosedLock} from './records.ts';

/** Far longer than it takes from a claim to the start of the agent's process. */
const SPAWN_MS = 15_000;

/**
 * Claims the right to open a conversation. Of several processes that try at once, one gets `claimed`. The others get
 * `opening`, or the session if the conversation is open already.
 */
export function claimConversation(target: ResumeTarget): 'claimed' | 'opening' | Session {
  const id = toClosedId(target);
  // A claim is removed only under this lock and once its session is on the board, so one of the two is always found.
  return withClosedLock(() => {
    const open = readBoard().sessions.find(
      (session) => isLocal(session) && toClosedId(session) === id && !hasLostTerminal(session),
    );
    if (open) return open;
    if (isClaimed(target)) return 'opening';
    resumeClaims.write(id, {process: processRef(), atMs: Date.now()});
    return 'claimed';
  });
}

/** A board outlives an agent that failed to start in its terminal, so a live owner alone does not keep a claim. */
function isClaimed(target: ResumeTarget): boolean {
  const claim = resumeClaims.read(toClosedId(target));
  if (!claim || livenessOf(claim.process) === 'dead') return false;
  if (Math.abs(Date.now() - claim.atMs) < SPAWN_MS) return true;
  const {pid} = claim.process;
  const commands = [readCommandLine(pid), ...listChildren(pid).map(({args}) => args.join(' '))];
  return commands.some((command) => command.includes(target.conversationId));
}

/** Hands this process's claim to the agent's process, so that the claim outlives a short command. */
export function passClaim(target: ResumeTarget, pid: number): void {
  withClosedLock(() => resumeClaims.write(toClosedId(target), {process: processRef(pid), atMs: Date.now()}));
}

/** Gives up this process's claim after the agent could not be started. */
export function releaseClaim(target: ResumeTarget): void {
  resumeClaims.remove(toClosedId(target));
}
