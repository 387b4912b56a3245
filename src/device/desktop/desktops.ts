import type {DesktopEnv} from '../../store/sidecar/env.ts';
import type {Desktop} from './desktop.ts';
import {gnome} from './platforms/gnome.ts';
import {hyprland} from './platforms/hyprland.ts';
import {kde} from './platforms/kde.ts';
import {macos} from './platforms/macos.ts';
import {sway} from './platforms/sway.ts';
import {wayland} from './platforms/wayland.ts';
import {windows} from './platforms/windows.ts';
import {x11} from './platforms/x11.ts';

// WSL and Wayland both set DISPLAY too, and X11's probes mislead there.
const DESKTOPS = [macos, windows, hyprland, sway, gnome, kde, wayland, x11];

/** The desktop that the user sits at. Over SSH there is none: this machine's would be the wrong one. */
export function currentDesktop(env: DesktopEnv = process.env): Desktop | undefined {
  return env.SSH_CONNECTION ? undefined : DESKTOPS.find((desktop) => desktop.isCurrent(env));
}
