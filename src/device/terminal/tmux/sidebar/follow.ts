// Runs in the sidebar's pane, and moves that pane to whichever window its client shows.
import {followLatest} from '../../../../store/follow-latest.ts';
import {createCachedRun} from '../../../../system/run.ts';
import {joinCommands, listClients, OPTIONS, sourceTmuxConfig, tmuxByStdin} from '../tmux.ts';
import {
  ADD_HOOKS,
  FORGET_COMMANDS,
  formatCleanup,
  readSidebarOptions,
  WAKE_SIGNAL,
  whileOpen,
} from './hooks.ts';
import {
  dockingArguments,
  listWindows,
  MIN_WINDOW_WIDTH,
  restoreWindow,
  restoreZoom,
  SIDEBAR_WIDTH,
  type TmuxWindow,
  type WindowPane,
} from './windows.ts';

/** The widths that the user can drag the sidebar to, and have it keep. The board needs 24 columns. */
const DRAGGED_WIDTH = {least: 24, most: 60};

interface FollowOptions {
  socket: string;
  pane: string;
  /** The layout of the sidebar's first window, from before it opened. */
  firstLayout: string;
  /** Receives the pane that the user works in. */
  onCurrentPane: (pane: WindowPane | undefined) => void;
}

/** Keeps the sidebar beside its client. It runs tmux only when one of its hooks has fired. */
export function keepDocked({socket, pane, firstLayout, onCurrentPane}: FollowOptions): void {
  let width = SIDEBAR_WIDTH;
  /** The sidebar's window at the last update. Undefined right after a move. */
  let previous: TmuxWindow | undefined;
  /** The layout to give back to the sidebar's window. It may still hold the sidebar, or have another size. */
  let ownLayout = firstLayout;
  /** By each layout that the window had with the sidebar in it: `ownLayout` at that time. */
  const ownLayouts = new Map<string, string>();
  let storedCleanup = '';
  /** The layout in which the sidebar last tried to get its width back. Trying again there would change nothing. */
  let triedLayout = '';

  const update = followLatest<void>('sidebar', async () => {
    const [windows, clients, {clientTty, hasHooks}] = await Promise.all([
      listWindows(socket),
      listClients(socket, createCachedRun()),
      readSidebarOptions(socket),
    ]);
    const client = clients.find(({tty}) => tty === clientTty) ?? clients[0];
    const holders = windows.filter(({panes}) => panes.some(({id}) => id === pane));
    const home = holders.find(({session}) => session === client?.session) ?? holders[0];
    if (!home) return;
    const shown = windows.find(({id}) => id === client?.window);
    onCurrentPane(shown && findWorkingPane(shown));

    const fixes = noteChanges(home);
    const restore = restoreWindow(home, pane, [ownLayout, home.layout]);
    const cleanup = formatCleanup(home, restore);
    if (cleanup !== storedCleanup) fixes.unshift(['set-option', '-g', OPTIONS.sidebarCleanup, cleanup]);
    storedCleanup = cleanup;
    if (fixes.length > 0) await tmuxByStdin(socket, whileOpen(fixes));
    if (!hasHooks) {
      await sourceTmuxConfig(socket, ADD_HOOKS);
      // Anything may have changed while no hook told of it.
      if (!(await readSidebarOptions(socket)).hasHooks) throw new Error('tmux did not take the hooks.');
      return void update();
    }

    const isAlone = home.panes.length === 1;
    const target = shown && shown.id !== home.id && hasRoom(shown) ? shown : undefined;
    const next = target ?? (isAlone ? findNextWindow(home, windows) : undefined);
    if (next) await move(home, next, isAlone ? [] : restore);
    else if (isAlone) {
      const withoutReopening = ['set-option', '-g', OPTIONS.sidebarCleanup, joinCommands(FORGET_COMMANDS)];
      await tmuxByStdin(socket, whileOpen([withoutReopening, ['kill-pane', '-t', pane]]));
    }
  });

  /** Follows what happened to the window since the last update. Gives the commands that put the sidebar right. */
  function noteChanges(home: TmuxWindow): string[][] {
    const before = previous?.id === home.id ? previous : undefined;
    const self = home.panes.find(({id}) => id === pane);
    const others = home.panes.filter((each) => each !== self);
    const isResized = before && (before.width !== home.width || before.height !== home.height);
    const hasSamePanes = before?.panes.length === home.panes.length;
    previous = home;
    if (before && before.layout !== home.layout && !isResized)
      ownLayout = ownLayouts.get(home.layout) ?? home.layout;
    ownLayouts.set(home.layout, ownLayout);
    if (!self || !others[0] || home.isZoomed) return [];

    const commands: string[][] = [];
    // When the active pane closes, tmux may pick the sidebar as the next one.
    const hasLostActive = before?.panes.some(
      ({id, isActive}) => isActive && !home.panes.some((now) => now.id === id),
    );
    if (self.isActive && hasLostActive) commands.push(['select-pane', '-t', others[0].id]);
    // A window can become narrow, as when a phone attaches. The user's own panes then need all of it.
    const wantedWidth = hasRoom(home) ? width : 1;
    if (self.width === wantedWidth) triedLayout = '';
    if (self.width === wantedWidth || self.width === home.width) return commands;
    const isDragged =
      !isResized && hasSamePanes && self.width >= DRAGGED_WIDTH.least && self.width <= DRAGGED_WIDTH.most;
    if (isDragged) width = self.width;
    else if (triedLayout !== home.layout) {
      triedLayout = home.layout;
      commands.push(['resize-pane', '-x', String(wantedWidth), '-t', pane]);
      // This resize is not the user's, so the next update must not take its result for their layout.
      previous = undefined;
    }
    return commands;
  }

  async function move(home: TmuxWindow, next: TmuxWindow, restore: string[][]): Promise<void> {
    const join = ['join-pane', ...dockingArguments(next, width), '-s', pane];
    const cleanup = formatCleanup(next, restoreWindow(next, pane, [next.layout]));
    const storeCleanup = ['set-option', '-g', OPTIONS.sidebarCleanup, cleanup];
    // If either window has changed since it was read, nothing moves, and that change brings another update.
    const moveIfUnchanged = ifUnchanged(next, [
      ifUnchanged(home, [join, storeCleanup, ...restore, ...restoreZoom(next)]),
    ]);
    await tmuxByStdin(socket, moveIfUnchanged);
    const hasMoved = (await listWindows(socket)).some(
      ({id, panes}) => id === next.id && panes.some((each) => each.id === pane),
    );
    if (!hasMoved) return;
    [previous, ownLayout, storedCleanup] = [undefined, next.layout, cleanup];
    ownLayouts.clear();
    void update();
  }

  process.on(WAKE_SIGNAL, () => void update());
  void update();
}

function hasRoom({isZoomed, width}: TmuxWindow): boolean {
  return !isZoomed && width >= MIN_WINDOW_WIDTH;
}

/** The active pane, or while that is the sidebar, the pane that the user came from. */
function findWorkingPane({panes}: TmuxWindow): WindowPane | undefined {
  const others = panes.filter(({isSidebar}) => !isSidebar);
  return others.find(({isActive}) => isActive) ?? others.find(({wasActive}) => wasActive) ?? others[0];
}

/** Where the sidebar goes when it is the last pane of its window: if it can, to the window that tmux will show next. */
function findNextWindow(home: TmuxWindow, windows: TmuxWindow[]): TmuxWindow | undefined {
  const others = windows.filter(({id, width}) => id !== home.id && width >= MIN_WINDOW_WIDTH);
  const siblings = others.filter(({session}) => session === home.session);
  return siblings.find(({wasCurrent}) => wasCurrent) ?? siblings[0] ?? others[0];
}

function ifUnchanged({id, layout, isZoomed}: TmuxWindow, commands: string[][]): string[] {
  const checksum = layout.slice(0, 4);
  const condition = `#{m:${Number(isZoomed)}${checksum}*,#{window_zoomed_flag}#{window_layout}}`;
  return ['if-shell', '-F', '-t', id, condition, joinCommands(commands)];
}
