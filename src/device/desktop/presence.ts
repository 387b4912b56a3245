import type {ProbeResult} from '../../core/alert.ts';
import type {Session} from '../../core/session.ts';
import {SECOND_MS} from '../../core/time.ts';
import type {Run} from '../../system/run.ts';
import {createCachedRun} from '../../system/cached-run.ts';
import {rememberWindow} from '../terminal/window-cache.ts';
import {lastUsedMs} from '../terminal/notify.ts';
import {listBoardTerminals, findLocalTerminal, type TerminalRef} from '../terminal/process.ts';
import {terminalOf} from '../terminal/terminals.ts';
import {isRemote, type AttachedTerminal, listAttachedTerminals} from '../terminal/attached.ts';
import type {Desktop} from './desktop.ts';
import {currentDesktop} from './desktops.ts';
import {hasFocus} from './focus.ts';

/** With tmux alone and no focus events, a key this recent is all the proof of attention that there is. */
const RECENT_KEY_MS = 30 * SECOND_MS;

/** The pids of the tmux clients that have been seen to lose focus. Any other one claims it whatever happens. */
let reportingClients = new Set<number>();

/** Looks once at the desk. Each program runs once, however many sessions there are. */
export async function probePresence(sessions: Session[]): Promise<ProbeResult> {
  const ask = createCachedRun();
  const desktop = currentDesktop();
  const look = async (spot: TerminalRef | null) => {
    const views = spot ? await listAttachedTerminals(spot, ask) : undefined;
    const verdicts = await Promise.all((views ?? []).map((view) => isLookedAt(view, desktop, ask)));
    return {views, verdicts};
  };
  const boards = listBoardTerminals();
  const [atSessions, atBoards, desktopIdleMs = null, isScreenLocked = false] = await Promise.all([
    Promise.all(sessions.map((session) => look(findLocalTerminal(session)))),
    Promise.all(boards.map(look)),
    desktop?.idleMs(ask),
    desktop?.isLocked(ask),
  ]);

  const looks = [...atSessions, ...atBoards];
  const views = looks.flatMap((found) => found.views ?? []);
  noteReportingClients(views);
  const remoteIdleMs = idleMsOf(views.filter(isRemote));
  // A locked screen says nothing about someone who is typing over SSH.
  const locked = isScreenLocked && (remoteIdleMs ?? Infinity) > RECENT_KEY_MS;
  const isWatched = (index: number) => !locked && atSessions[index]?.verdicts.includes(true);
  return {
    idleMs: desktopIdleMs === null ? idleMsOf(views) : Math.min(desktopIdleMs, remoteIdleMs ?? Infinity),
    locked,
    detached:
      !desktop && looks.some((found) => found.views?.length === 0) && views.every(({seat}) => !seat.tty),
    watched: new Set(sessions.filter((_, index) => isWatched(index)).map(({id}) => id)),
    // A board's terminal tells it of focus, which settles what the probes leave open.
    atBoard:
      !locked &&
      boards.some(
        ({isOnScreen, focused}, index) =>
          isOnScreen && atBoards[index]?.verdicts.some((seen) => seen ?? focused),
      ),
  };
}

/** Call when the user has just typed a prompt: what is in front now is that session's window and tab. */
export async function learnWindow(session: Session): Promise<void> {
  const ask = createCachedRun();
  const desktop = currentDesktop();
  const spot = findLocalTerminal(session);
  if (!spot || !desktop) return;
  // Wayland counts idle time only from the first question on, and the user is about to walk away.
  const [views, front] = await Promise.all([
    listAttachedTerminals(spot, ask),
    desktop.windows?.front(ask),
    desktop.idleMs(ask),
  ]);
  const seat = views.find((view) => view.showsIt && !isRemote(view))?.seat;
  // The prompt may have come from a phone, or the user may have moved on already.
  if (!front || !seat?.pid || !desktop.windows?.mayHold(front, seat)) return;
  rememberWindow(seat.pid, front.id, await terminalOf(seat)?.tabs?.identify?.(ask));
}

async function isLookedAt(
  view: AttachedTerminal,
  desktop: Desktop | undefined,
  ask: Run,
): Promise<boolean | null> {
  const {client, seat, showsIt} = view;
  if (!showsIt || client?.focused === false) return false;
  const isAtDesktop = desktop !== undefined && !isRemote(view);
  const verdict = isAtDesktop ? await hasFocus(seat, desktop.windows, ask) : null;
  if (verdict !== null || !client) return verdict;
  if (reportingClients.has(client.pid)) return true;
  return !isAtDesktop && Date.now() - client.activeAtMs < RECENT_KEY_MS ? true : null;
}

function noteReportingClients(views: AttachedTerminal[]): void {
  const clients = views.flatMap(({client}) => client ?? []);
  const reporting = clients.filter(({pid, focused}) => !focused || reportingClients.has(pid));
  reportingClients = new Set(reporting.map(({pid}) => pid));
}

function idleMsOf(views: AttachedTerminal[]): number | null {
  const lastMs = Math.max(0, ...views.map(lastUsedMs));
  return lastMs > 0 ? Math.max(0, Date.now() - lastMs) : null;
}
