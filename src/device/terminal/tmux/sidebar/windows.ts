// What the sidebar needs to know about a tmux server, read in one call.
import {requireOutput} from '../../../../system/run.ts';
import {OPTIONS, quoteTmux, tmux} from '../tmux.ts';
import {layoutWithout} from './layout.ts';

export const SIDEBAR_WIDTH = 34;
/** A narrower window would leave too little room for the user's own panes. */
export const MIN_WINDOW_WIDTH = 72;

export interface WindowPane {
  id: string;
  pid: number;
  width: number;
  isActive: boolean;
  /** It was the active pane before the one that is active now. */
  wasActive: boolean;
  isSidebar: boolean;
  /** The session that a jump opened this pane for, or empty. */
  attachedTo: string;
}

/** A window as one tmux session holds it. */
export interface TmuxWindow {
  id: string;
  session: string;
  /** Its session showed it before the window that it shows now. */
  wasCurrent: boolean;
  width: number;
  height: number;
  isZoomed: boolean;
  /** A zoom does not change it. */
  layout: string;
  panes: WindowPane[];
}

const FORMAT = [
  '#{window_id} #{session_id} #{window_last_flag} #{window_width} #{window_height} #{window_zoomed_flag} #{window_layout}',
  `#{pane_id} #{pane_pid} #{pane_width} #{pane_active} #{pane_last} #{${OPTIONS.sidebar}} #{${OPTIONS.attach}}`,
].join(' ');

/** Every window of a server. Throws when the server does not answer. */
export async function listWindows(socket: string): Promise<TmuxWindow[]> {
  const windows = new Map<string, TmuxWindow>();
  for (const line of requireOutput(await tmux(socket, ['list-panes', '-a', '-F', FORMAT])).split('\n')) {
    const [id = '', session = '', wasCurrent, width, height, zoomed, layout = '', ...rest] = line.split(' ');
    const [pane = '', pid, paneWidth, active, last, sidebar, attachedTo = ''] = rest;
    const window = windows.get(id + session) ?? {
      id,
      session,
      wasCurrent: wasCurrent === '1',
      width: Number(width),
      height: Number(height),
      isZoomed: zoomed === '1',
      layout,
      panes: [],
    };
    window.panes.push({
      id: pane,
      pid: Number(pid),
      width: Number(paneWidth),
      isActive: active === '1',
      wasActive: last === '1',
      isSidebar: sidebar === '1',
      attachedTo,
    });
    windows.set(id + session, window);
  }
  return [...windows.values()];
}

/** The arguments of `split-window` and `join-pane` that put a pane at the right edge, without the focus. */
export function dockingArguments({panes}: TmuxWindow, width: number): string[] {
  // After the last pane, so that every pane of the user keeps its number.
  return ['-d', '-f', '-h', '-l', String(width), '-t', panes.at(-1)?.id ?? ''];
}

/** tmux undoes a zoom whenever a window gains or loses a pane. These commands bring the zoom back. */
export function restoreZoom({isZoomed, panes}: TmuxWindow): string[][] {
  const zoomed = isZoomed && panes.find(({isActive, isSidebar}) => isActive && !isSidebar);
  if (!zoomed) return [];
  const zoom = quoteTmux(['resize-pane', '-Z', '-t', zoomed.id]);
  return [['if-shell', '-F', '-t', zoomed.id, '#{window_zoomed_flag}', '', zoom]];
}

/** The commands that give a window the first of these layouts that fits, and its zoom, once `sidebar` has left it. */
export function restoreWindow(window: TmuxWindow, sidebar: string, layouts: string[]): string[][] {
  const others = window.panes.map(({id}) => id).filter((id) => id !== sidebar);
  const layout = layouts.map((each) => layoutWithout(each, sidebar, window, others)).find(Boolean);
  return [...(layout ? [['select-layout', '-t', window.id, layout]] : []), ...restoreZoom(window)];
}
