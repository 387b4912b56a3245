import {setTimeout as pause} from 'node:timers/promises';
import {UserError} from '../../../../core/errors.ts';
import {tryLock} from '../../../../store/lock.ts';
import {statePath} from '../../../../store/paths.ts';
import {requireOutput} from '../../../../system/run.ts';
import {joinCommands, OPTIONS, sourceTmuxConfig, tmux, type TmuxClient} from '../tmux.ts';
import {LAYOUT_VARIABLE, sidebarCommand} from './command.ts';
import {ADD_HOOKS, formatCleanup, readSidebarOptions, WAKE_COMMAND} from './hooks.ts';
import {
  dockingArguments,
  listWindows,
  MIN_WINDOW_WIDTH,
  restoreWindow,
  restoreZoom,
  SIDEBAR_WIDTH,
} from './windows.ts';

const LOCK_RETRY_MS = 20;

/** Opens the sidebar beside this client, takes it over from another client, or closes it. */
export async function toggleSidebar(client: TmuxClient): Promise<void> {
  // Two quick key presses must not open two sidebars.
  let release;
  while (!(release = tryLock(statePath('sidebar.lock')))) await pause(LOCK_RETRY_MS);
  try {
    await toggle(client);
  } finally {
    release();
  }
}

async function toggle(client: TmuxClient): Promise<void> {
  const {socket, tty} = client;
  const [windows, {clientTty}] = await Promise.all([listWindows(socket), readSidebarOptions(socket)]);
  const window = windows.find(({id}) => id === client.window);
  if (!window) throw new UserError('The tmux window has closed.');
  const sidebar = windows.flatMap(({panes}) => panes).find(({isSidebar}) => isSidebar);
  const followClient = ['set-option', '-g', OPTIONS.sidebarClient, tty];
  const isHere = window.panes.some(({isSidebar}) => isSidebar);
  if (sidebar && (isHere || clientTty === tty)) return closeSidebar(socket);
  if (window.width < MIN_WINDOW_WIDTH)
    throw new UserError(
      `The sidebar needs a window of ${MIN_WINDOW_WIDTH} columns, and this one has ${window.width}. Use the popup.`,
    );
  if (sidebar) return void requireOutput(await tmux(socket, followClient, WAKE_COMMAND));

  const command = sidebarCommand(`${LAYOUT_VARIABLE}=${window.layout}`);
  const split = ['split-window', ...dockingArguments(window, SIDEBAR_WIDTH), '-P', '-F', '#{pane_id}'];
  const output = requireOutput(
    await tmux(socket, followClient, [...split, '--', ...command], ...restoreZoom(window)),
  );
  const pane = /^%\d+$/m.exec(output)?.[0] ?? '';
  const setOption = (name: string, value: string) => ['set-option', '-p', '-t', pane, name, value];
  const cleanup = formatCleanup(window, restoreWindow(window, pane, [window.layout]));
  const options = joinCommands([
    setOption(OPTIONS.sidebar, '1'),
    // The keys that are typed into the other panes must never reach the board, where they could answer a request.
    setOption('synchronize-panes', 'off'),
    setOption('remain-on-exit', 'off'),
    ['set-option', '-g', OPTIONS.sidebarCleanup, cleanup],
  ]);
  // The hooks are added here, so that the layout comes back even if the sidebar ends before it has started.
  requireOutput(await sourceTmuxConfig(socket, `${options}\n${ADD_HOOKS}`));
}

/** Closes the sidebar if it is open. Its hooks then restore the layout. */
export async function closeSidebar(socket: string): Promise<void> {
  const windows = await listWindows(socket).catch(() => []);
  const window = windows.find(({panes}) => panes.some(({isSidebar}) => isSidebar));
  const sidebar = window?.panes.find(({isSidebar}) => isSidebar);
  if (window && sidebar) await tmux(socket, ['kill-pane', '-t', sidebar.id], ...restoreZoom(window));
}
