import type {Desktop} from '../desktop.ts';
import {linuxDesktop} from '../linux.ts';
import {SWAYIDLE, waylandIdleMs} from '../swayidle.ts';

/** Any Wayland compositor. The protocol itself tells of idleness, and nothing about other programs' windows. */
export const wayland: Desktop = {
  ...linuxDesktop(SWAYIDLE),
  name: 'Wayland',
  isCurrent: (env) => Boolean(env.WAYLAND_DISPLAY),
  idleMs: waylandIdleMs,
};
