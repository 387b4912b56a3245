import {newlySeen, seenProbeInterval} from '../model/seen.ts';
import {overallPresence, type UserPresence} from '../model/presence.ts';
import type {Board} from '../../core/board.ts';
import {type Session, isLocal} from '../../core/session.ts';
import {MINUTE_MS, SECOND_MS} from '../../core/time.ts';
import {learnWindow} from '../../device/desktop/presence.ts';
import {markSeen} from '../../store/user-flags.ts';
import {presenceReports} from '../../store/open-boards.ts';
import {processRef} from '../../system/process/index.ts';
import {followClient} from '../../device/desktop/follow-client.ts';
import {logFault} from '../../store/log.ts';
import type {StartService} from '../../core/service.ts';

/** Any later, and the window in front may no longer be the one that the prompt was typed in. */
const FRESH_PROMPT_MS = 3 * SECOND_MS;

/** How often the board's header and the seen marks need a probe. */
export function presenceInterval({sessions, settings}: Board, isBoardOpen: boolean): number {
  // All else that changes the header prompts a probe by itself: a board's focus, a prompt, a jump, an alert.
  const headerMs = isBoardOpen ? settings.alerts.awayAfterMinutes * MINUTE_MS : Infinity;
  return Math.min(headerMs, seenProbeInterval(sessions, Date.now()));
}

/** Publishes what a probe found: the word for the header, and the rows that the user has now seen. */
export function publishPresence({sessions}: Board, where: UserPresence): void {
  const report = {sidecar: processRef(), presence: overallPresence(where)};
  presenceReports.writeIfChanged(report);
  for (const session of newlySeen(sessions, where)) markSeen(session);
}

/** When the user last typed a prompt on this machine. */
export function lastPromptMs({sessions}: Board): number {
  return Math.max(0, ...sessions.filter(isLocal).map(({promptedAtMs}) => promptedAtMs ?? 0));
}

/** Learns the user's desktop, and each session's window, from what is in front when the user types a prompt. */
export const startLearningWindows: StartService = () => {
  let known = new Map<string, number | null>();
  const isJustPrompted = ({id, host, promptedAtMs}: Session) =>
    isLocal({host}) && promptedAtMs !== known.get(id) && Date.now() - (promptedAtMs ?? 0) < FRESH_PROMPT_MS;
  return {
    update({sessions}) {
      for (const session of sessions.filter(isJustPrompted))
        learnFromPrompt(session).catch((error: unknown) => logFault('presence', error));
      known = new Map(sessions.map(({id, promptedAtMs}) => [id, promptedAtMs]));
    },
    stop() {},
  };
};

async function learnFromPrompt(session: Session): Promise<void> {
  await followClient(session);
  await learnWindow(session);
}
