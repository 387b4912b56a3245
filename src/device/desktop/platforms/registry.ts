import fs from 'node:fs';
import path from 'node:path';
import type {DesktopEnv} from '../../../store/sidecar/env.ts';
import type {Desktop, Tool} from '../desktop.ts';
import {gnome} from './gnome.ts';
import {hyprland} from './hyprland.ts';
import {kde} from './kde.ts';
import {macos} from './macos.ts';
import {sway} from './sway.ts';
import {wayland} from './wayland.ts';
import {windows} from './windows.ts';
import {x11} from './x11.ts';

// WSL and Wayland both set DISPLAY too, and X11's probes mislead there.
const DESKTOPS = [macos, windows, hyprland, sway, gnome, kde, wayland, x11];

/** The desktop that the user sits at. Over SSH there is none: this machine's would be the wrong one. */
export function currentDesktop(env: DesktopEnv = process.env): Desktop | undefined {
  return env.SSH_CONNECTION ? undefined : DESKTOPS.find((desktop) => desktop.isCurrent(env));
}

/** The programs that this desktop needs and lacks. */
export function missingTools(): Tool[] {
  const folders = (process.env.PATH ?? '').split(path.delimiter);
  const isInstalled = ({program}: Tool) =>
    folders.some((folder) => fs.existsSync(path.join(folder, program)));
  return currentDesktop()?.tools.filter((tool) => !isInstalled(tool)) ?? [];
}
