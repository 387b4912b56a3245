import {hasSlowProbes} from '../../approvals/intercepts.ts';
import {mayHaveJustReplied} from '../../approvals/replies.ts';
import type {ProbeResult} from '../../core/alert.ts';
import type {Session} from '../../core/session.ts';
import {SECOND_MS} from '../../core/time.ts';
import {lastJumps} from '../../store/user-flags.ts';
import {createCachedRun, type Run} from '../../system/run.ts';
import {cacheWindow, readCachedWindow} from '../terminal/window-cache.ts';
import {lastUsedMs} from '../terminal/notify.ts';
import {listBoardTerminals, findLocalTerminal, type TerminalRef} from '../terminal/process.ts';
import {findTerminalApp} from '../terminal/apps/registry.ts';
import {isOverSsh, type AttachedTerminal, listAttachedTerminals} from '../terminal/attached.ts';
import type {Desktop} from './desktop.ts';
import {currentDesktop} from './platforms/registry.ts';
import {hasFocus} from './focus.ts';
import {isTrusted} from '../../store/trust.ts';
import {METHODS} from '../methods.ts';
import {ProbeCache} from './probe-cache.ts';

/** With tmux alone and no focus events, a key this recent is all the proof of attention that there is. */
const RECENT_KEY_MS = 30 * SECOND_MS;

/** A script can select a pane without any input, so the last selection is reused only this long. */
const REUSE_MS = 15 * SECOND_MS;
/** A window may come to the front this long after the click that asked for it. */
const FOCUS_DELAY_MS = 2 * SECOND_MS;

/** Repeated probes pause this long for each program that they start, which leaves room for bellboard's other work. */
const PAUSE_PER_START_MS = 2 * SECOND_MS;
/** A longer pause would outlast the lease of an intercepted request. */
const MAX_PAUSE_MS = 5 * SECOND_MS;

/** An agent reports a prompt within this time of the key that sent it. */
const TYPED_WITHIN_MS = 10 * SECOND_MS;
/** Letting go of Enter counts as input too. */
const KEY_RELEASE_MS = 500;

/** The pids of the tmux clients that have been seen to lose focus. Any other client may claim focus at all times. */
let reportingClients = new Set<number>();

/** Checks where the user is and what they can see. Each program runs once, however many sessions there are. */
export async function probePresence(
  sessions: Session[],
  cachedRun = createCachedRun(),
): Promise<ProbeResult> {
  return (await probeAll(sessions, cachedRun)).result;
}

/**
 * A `probePresence` for a process that probes again and again. On macOS and Windows it reuses what earlier probes found
 * out, and `pauseMs` tells how long to wait so that less than one process a second is started.
 */
export function createPresenceProbe(): {probe: typeof probePresence; pauseMs: () => number} {
  const cache = new ProbeCache();
  let selection: {key: string; atMs: number} | undefined;

  async function probe(sessions: Session[], plainRun?: Run): Promise<ProbeResult> {
    if (!hasSlowProbes()) return probePresence(sessions, plainRun);
    const atMs = Date.now();
    const boards = listBoardTerminals();
    const layoutKey = JSON.stringify([sessions.map(findLocalTerminal), boards.map(({pid}) => pid)]);
    const cachedRun = cache.startProbe(layoutKey);
    // A jump from the phone or from a script moves the focus without any input.
    const key = JSON.stringify([layoutKey, boards, [...lastJumps.readAll().values()]]);
    const ageMs = atMs - (selection?.atMs ?? 0);
    const isRecent = selection?.key === key && ageMs >= 0 && ageMs < REUSE_MS;
    const idleMs = isRecent ? await trustedFor('idle')?.idleMs(cachedRun) : null;
    if ((idleMs ?? 0) <= Math.abs(ageMs) + FOCUS_DELAY_MS) {
      cache.forgetSelection();
      selection = {key, atMs};
    }
    const {result, hasSshTerminal} = await probeAll(sessions, cachedRun);
    // The desktop's idle time does not count keys that come over SSH.
    if (hasSshTerminal) selection = undefined;
    return result;
  }

  return {probe, pauseMs: () => Math.min(cache.repeatedStarts * PAUSE_PER_START_MS, MAX_PAUSE_MS)};
}

/** False when no probe on macOS or Windows could prove that this session has the keyboard, as in Windows Terminal. */
export function mayProveFocus(session: Session): boolean {
  const terminal = findLocalTerminal(session);
  if (!terminal) return false;
  const {env} = terminal;
  // On macOS a probe reads the variables of a session that no hook has reported.
  const isUnread = process.platform === 'darwin' && Object.keys(env).length === 0;
  // The bundle id may be inherited, which only a probe can find out.
  const app = findTerminalApp({env: {...env, __CFBundleIdentifier: undefined}});
  return (
    isUnread || Boolean(env.TMUX || env.ZELLIJ_PANE_ID || env.HERDR_PANE_ID || app?.tabs || app?.tabless)
  );
}

async function probeAll(sessions: Session[], cachedRun: Run) {
  const desktop = currentDesktop();
  const probe = async (ref: TerminalRef | null) => {
    const terminals = ref ? await listAttachedTerminals(ref, cachedRun) : undefined;
    const focusStates = await Promise.all(
      (terminals ?? []).map((attached) => isWatchedThrough(attached, desktop, cachedRun)),
    );
    return {terminals, focusStates};
  };
  const boards = listBoardTerminals();
  const [atSessions, atBoards, desktopIdleMs = null, isScreenLocked = false] = await Promise.all([
    Promise.all(sessions.map((session) => probe(findLocalTerminal(session)))),
    Promise.all(boards.map(probe)),
    trustedFor('idle')?.idleMs(cachedRun),
    trustedFor('lock')?.isLocked(cachedRun),
  ]);

  const probes = [...atSessions, ...atBoards];
  const terminals = probes.flatMap((found) => found.terminals ?? []);
  noteReportingClients(terminals);
  const remoteIdleMs = computeIdleMs(terminals.filter(isOverSsh));
  // A locked screen says nothing about someone who is typing over SSH.
  const locked = isScreenLocked && (remoteIdleMs ?? Infinity) > RECENT_KEY_MS;
  const isWatched = (index: number) => !locked && atSessions[index]?.focusStates.includes(true);
  const result: ProbeResult = {
    idleMs:
      desktopIdleMs === null ? computeIdleMs(terminals) : Math.min(desktopIdleMs, remoteIdleMs ?? Infinity),
    locked,
    detached:
      !desktop &&
      probes.some((found) => found.terminals?.length === 0) &&
      terminals.every(({terminal}) => !terminal.tty),
    watched: new Set(sessions.filter((_, index) => isWatched(index)).map(({id}) => id)),
    // A board's terminal tells it of focus, which settles what the probes leave open.
    atBoard:
      !locked &&
      boards.some(
        ({isOnScreen, focused}, index) =>
          isOnScreen && atBoards[index]?.focusStates.some((seen) => seen ?? focused),
      ),
  };
  return {result, hasSshTerminal: terminals.some(isOverSsh)};
}

/** Call when the user has just typed a prompt: what is in front now is that session's window and tab. */
export async function cacheFrontWindow(session: Session): Promise<void> {
  const cachedRun = createCachedRun();
  const desktop = currentDesktop();
  const ref = findLocalTerminal(session);
  if (!ref || !desktop) return;
  // Wayland counts idle time only from the first question on, and the user is about to walk away.
  const [terminals, front] = await Promise.all([
    listAttachedTerminals(ref, cachedRun),
    desktop.windows?.front(cachedRun),
    desktop.idleMs(cachedRun),
  ]);
  const terminal = terminals.find((attached) => attached.showsPane && !isOverSsh(attached))?.terminal;
  if (!front || !terminal || !desktop.windows?.mayHold(front, terminal)) return;
  // A reply is a prompt too, but the tab in front is then the board's.
  if (mayHaveJustReplied(session.id)) return;
  const app = findTerminalApp(terminal);
  const tab = await app?.tabs?.identify?.(cachedRun);

  const inputAfterMs = await findLastInputAfterPrompt(session);
  // Nobody typed this prompt here. It came from a phone, for example.
  if (inputAfterMs < -TYPED_WITHIN_MS) return;
  // A helper takes a moment to start, in which the user may have gone to another tab or window.
  const mayHaveLeft = hasSlowProbes() && inputAfterMs > KEY_RELEASE_MS;
  if (!mayHaveLeft) cacheWindow(terminal, front.id, tab);
  // A doubtful window is better than none for a jump, but it must not count as proof that the user is looking.
  else if (!app?.tabless && !readCachedWindow(terminal)) cacheWindow(terminal, front.id, undefined);
}

/** How long after the session's prompt the last key or mouse movement came. Negative if before it, and 0 if unknown. */
async function findLastInputAfterPrompt({promptedAtMs}: Session): Promise<number> {
  if (promptedAtMs === null) return 0;
  const idleMs = (await trustedFor('idle')?.idleMs(createCachedRun())) ?? null;
  return idleMs === null ? 0 : Date.now() - idleMs - promptedAtMs;
}

/** The current desktop, unless a self-check found that it gives wrong answers about this. */
function trustedFor(capability: 'idle' | 'lock'): Desktop | undefined {
  const desktop = currentDesktop();
  return isTrusted(METHODS[capability](desktop)) ? desktop : undefined;
}

/** Null when nothing proves it either way. */
async function isWatchedThrough(attached: AttachedTerminal, desktop: Desktop | undefined, cachedRun: Run) {
  const {client, terminal, showsPane} = attached;
  if (!showsPane || client?.focused === false) return false;
  const isAtDesktop = desktop !== undefined && !isOverSsh(attached);
  const isFocused = isAtDesktop ? await hasFocus(terminal, desktop.windows, cachedRun) : null;
  if (isFocused !== null || !client) return isFocused;
  if (reportingClients.has(client.pid)) return true;
  return !isAtDesktop && Date.now() - client.activeAtMs < RECENT_KEY_MS ? true : null;
}

function noteReportingClients(terminals: AttachedTerminal[]): void {
  const clients = terminals.flatMap(({client}) => client ?? []);
  const reporting = clients.filter(({pid, focused}) => !focused || reportingClients.has(pid));
  reportingClients = new Set(reporting.map(({pid}) => pid));
}

function computeIdleMs(terminals: AttachedTerminal[]): number | null {
  const lastMs = Math.max(0, ...terminals.map(lastUsedMs));
  return lastMs > 0 ? Math.max(0, Date.now() - lastMs) : null;
}
