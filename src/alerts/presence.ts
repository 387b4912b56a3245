// Finds out where the user is, and tells the other processes.
import {hasSlowProbes} from '../approvals/intercepts.ts';
import type {ProbeResult} from '../core/alert.ts';
import type {Board} from '../core/board.ts';
import type {StartService} from '../core/service.ts';
import {isLocal, needsYou, type Session} from '../core/session.ts';
import {MINUTE_MS, SECOND_MS} from '../core/time.ts';
import {followClient} from '../device/desktop/follow.ts';
import {cacheFrontWindow, createPresenceProbe, mayProveFocus} from '../device/desktop/presence.ts';
import {findLocalTerminal} from '../device/terminal/process.ts';
import {watchHiddenPanes} from '../device/terminal/tmux/hidden-panes.ts';
import {findSocket} from '../device/terminal/tmux/tmux.ts';
import {areAlertsDelegated} from '../hosts/delegated-alerts.ts';
import {watchWith} from '../store/live-reader.ts';
import {logFault} from '../store/log.ts';
import {openBoards, presenceReports} from '../store/open-boards.ts';
import {onSweep} from '../store/sweep.ts';
import {awayFlag, lastJumps, markSeen} from '../store/user-flags.ts';
import {processRef} from '../system/process/index.ts';
import {createCachedRun, type Run} from '../system/run.ts';
import {withDeadline} from '../system/timing.ts';
import {
  interpretProbe,
  newlySeen,
  overallPresence,
  seenProbeInterval,
  type UserPresence,
} from './model/presence.ts';

const PROBE_DEADLINE_MS = 4 * SECOND_MS;
const NOTHING_KNOWN: ProbeResult = {
  idleMs: null,
  locked: false,
  detached: false,
  watched: new Set(),
  atBoard: false,
};

const {probe: probePresence, pauseMs: probePauseMs} = createPresenceProbe();
export {probePauseMs};

/** The sessions' episodes at the last probe. Undefined once the user has moved since. */
let probedEpisodes: string | undefined;
const listEpisodes = (sessions: Session[]) => sessions.map(({episode}) => episode).join();

/** Set by a probe that found every unseen session in a hidden tmux pane, with that probe's `run`. */
let hidden: {isUnchanged: () => boolean; cachedRun: Run; atMs: number} | undefined;
/** A script can show a pane without any input, so tmux is still asked this often. */
const HIDDEN_PROBE_MS = MINUTE_MS;

const listUnseen = (sessions: Session[]) => sessions.filter(({unseen}) => unseen);

/** Whether nothing has happened since the last probe, nobody needs the user, and no result is new. */
function isQuiet(sessions: Session[]): boolean {
  const isOld = ({sinceMs}: Session) => Date.now() - sinceMs > HIDDEN_PROBE_MS;
  return (
    probedEpisodes === listEpisodes(sessions) && !sessions.some(needsYou) && listUnseen(sessions).every(isOld)
  );
}

async function probe(sessions: Session[]): Promise<ProbeResult> {
  const [cachedRun, atMs] = [createCachedRun(), Date.now()];
  const refs = listUnseen(sessions).flatMap((session) => findLocalTerminal(session) ?? []);
  const last = hidden;
  if (last && isQuiet(sessions) && Math.abs(atMs - last.atMs) < HIDDEN_PROBE_MS && last.isUnchanged()) {
    // These tmux servers would give the same answers again. All else is asked anew.
    const sockets = refs.map(({env}) => findSocket(env));
    const isKnown = (args: string[]) => args.some((word) => sockets.includes(word));
    return probePresence(sessions, (...call) => (isKnown(call[1]) ? last.cachedRun : cachedRun)(...call));
  }

  hidden = undefined;
  probedEpisodes = listEpisodes(sessions);
  const result = await probePresence(sessions, cachedRun);
  if (hasSlowProbes() || refs.length === 0) return result;
  const isUnchanged = await watchHiddenPanes(refs, cachedRun).catch(() => undefined);
  hidden = isUnchanged && {isUnchanged, cachedRun, atMs};
  return result;
}

/** Calls back when the user may have gone to a pane that was hidden, until the returned function is called. */
export function watchForVisits(onChange: () => void): () => void {
  return onSweep(() => {
    if (!hidden || hidden.isUnchanged()) return;
    hidden = undefined;
    onChange();
  });
}

/** Finds out where the user is. It never rejects and never hangs: probes that fail mean "not looking". */
export async function findUser({sessions, settings}: Board): Promise<UserPresence> {
  const probed = await withDeadline(probe(sessions), PROBE_DEADLINE_MS).catch(() => NOTHING_KNOWN);
  const {awayAfterMinutes} = settings.alerts;
  const ids = sessions.map(({id}) => id);
  const awayByHand = awayFlag.read() !== undefined;
  const behind = sessions.filter(({location: place}) => place?.isBehind).map(({id}) => id);
  const watched = new Set([...probed.watched].filter((id) => !behind.includes(id)));
  return interpretProbe({...probed, watched}, ids, {nowMs: Date.now(), awayByHand, awayAfterMinutes});
}

/** What bellboard's other processes report about the user. */
export interface PresenceInputs {
  isBoardOpen: boolean;
  alertsDelegated: boolean;
  /** Since the last call a board opened, closed or changed focus, or the user jumped or said where they are. */
  hasMoved: boolean;
}

/** Calls back at once, and then whenever the inputs may have changed. */
export function watchPresenceInputs(onChange: (inputs: PresenceInputs) => void): {stop(): void} {
  let known: unknown[] = [];
  return watchWith((reader) => {
    const open = [...openBoards.readAll(reader).values()].filter(
      (board) => reader.liveness(board.process) === 'alive',
    );
    // The reader gives the same object until its file is written again.
    const moves = [awayFlag.read(reader), ...open, ...lastJumps.readAll(reader).values()];
    const hasMoved = moves.length !== known.length || moves.some((move, index) => move !== known[index]);
    known = moves;
    if (hasMoved) probedEpisodes = undefined;
    onChange({isBoardOpen: open.length > 0, alertsDelegated: areAlertsDelegated(reader), hasMoved});
  });
}

/** After this long, the window in front may no longer be the window that the prompt was typed in. */
const FRESH_PROMPT_MS = 3 * SECOND_MS;

/** How often the board's header and the seen flags need a probe. */
export function presenceInterval({sessions, settings}: Board, isBoardOpen: boolean): number {
  // Everything else that changes the header starts a probe by itself: a board's focus, a prompt, a jump, an alert.
  const headerMs = isBoardOpen ? settings.alerts.awayAfterMinutes * MINUTE_MS : Infinity;
  if (!hasSlowProbes()) {
    const shortestMs = hidden && isQuiet(sessions) ? HIDDEN_PROBE_MS : 0;
    return Math.min(headerMs, Math.max(shortestMs, seenProbeInterval(sessions, Date.now())));
  }
  // Here a probe starts processes, so none runs while nothing happens, or for a visit that it could not prove.
  const isAtRest = probedEpisodes === listEpisodes(sessions);
  return Math.min(
    isAtRest ? Infinity : headerMs,
    seenProbeInterval(sessions.filter(mayProveFocus), Date.now()),
  );
}

/** Publishes what a probe found: the word for the header, and the rows that the user has now seen. */
export function publishPresence({sessions}: Board, user: UserPresence): void {
  presenceReports.writeIfChanged({sidecar: processRef(), presence: overallPresence(user)});
  for (const session of newlySeen(sessions, user)) markSeen(session);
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
        followClient(session)
          .then(() => cacheFrontWindow(session))
          .catch((error: unknown) => logFault('presence', error));
      known = new Map(sessions.map(({id, promptedAtMs}) => [id, promptedAtMs]));
    },
    stop() {},
  };
};
