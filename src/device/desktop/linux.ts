import type {DesktopEnv} from '../../store/sidecar/env.ts';
import type {Run} from '../../system/run.ts';
import {listAppPids, isDrawnBy, type TerminalProcess} from '../terminal/process.ts';
import type {Desktop, Tool, DesktopWindow} from './desktop.ts';
import {queryBus} from './bus.ts';
import {linuxBanners} from './backends/freedesktop.ts';
import {LINUX_SOUNDS} from './backends/sounds.ts';

/** Lockers that run only while the screen is locked, and tell nobody. */
const LOCKERS = 'swaylock|hyprlock|gtklock|waylock|i3lock|slock|xsecurelock|xlock|physlock';

/** A tool that the distribution packages. */
export function packaged(program: string, purpose: string): Tool {
  return {program, purpose, install: `install the package ${program}`};
}

/** The parts that all Linux desktops share, given the tools that one of them adds. */
export function linuxDesktop(...tools: Tool[]): Pick<Desktop, 'isLocked' | 'banners' | 'sounds' | 'tools'> {
  return {isLocked, banners: linuxBanners, sounds: LINUX_SOUNDS, tools};
}

/** Whether this is a Wayland session of the desktop with that name. */
export function isWaylandDesktop(name: string, env: DesktopEnv): boolean {
  const {WAYLAND_DISPLAY, XDG_CURRENT_DESKTOP = ''} = env;
  return Boolean(WAYLAND_DISPLAY) && XDG_CURRENT_DESKTOP.split(':').includes(name);
}

/** Whether the window's process draws the terminal. */
export function isAppWindow({pid}: DesktopWindow, terminal: TerminalProcess): boolean {
  return isDrawnBy(terminal, pid);
}

/** The ids of the windows of the terminal's nearest ancestor that has any. */
export async function findAppWindows(
  terminal: TerminalProcess,
  listWindows: (pid: number) => Promise<string[]>,
): Promise<string[]> {
  for (const pid of listAppPids(terminal)) {
    const ids = await listWindows(pid);
    if (ids.length > 0) return ids;
  }
  return [];
}

async function isLocked(cachedRun: Run): Promise<boolean> {
  const {XDG_SESSION_ID = 'auto', XDG_CURRENT_DESKTOP = ''} = process.env;
  const saver = XDG_CURRENT_DESKTOP.includes('GNOME')
    ? 'org.gnome.ScreenSaver'
    : 'org.freedesktop.ScreenSaver';
  const [active, hint, locker] = await Promise.all([
    queryBus({interface: saver, member: 'GetActive'}),
    cachedRun('loginctl', ['show-session', XDG_SESSION_ID, '--property=LockedHint', '--value']),
    cachedRun('pgrep', ['-u', String(process.getuid?.()), '-x', LOCKERS]),
  ]);
  return active === true || hint.stdout === 'yes' || locker.ok;
}
