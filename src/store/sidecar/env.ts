import path from 'node:path';
import * as z from 'zod/mini';
import {isObject, isSameJson} from '../../core/json.ts';
import {pinnedVariables, XDG_VARIABLES} from '../paths.ts';
import {defineRecord} from '../records.ts';
import {recordTimeZone} from '../time-zone.ts';
import {bestEffort} from '../../core/errors.ts';
import type {AgentInfo} from '../../core/agent-info.ts';

/** What the sidecar keeps from whoever starts it: who the user is, and where their files are. */
const USER_VARIABLES = [
  'HOME',
  'USER',
  'LOGNAME',
  'SHELL',
  'TMPDIR',
  'TMUX_TMPDIR',
  'ZELLIJ_SOCKET_DIR',
  ...XDG_VARIABLES,
  ...XDG_VARIABLES.map((name) => `BELLBOARD_${name}`),
  'XDG_DATA_DIRS',
  'TZ',
  'LANG',
  'LC_ALL',
  'LC_CTYPE',
  'USERPROFILE',
  'APPDATA',
  'LOCALAPPDATA',
  'SystemRoot',
  'ComSpec',
  'PATHEXT',
  'TEMP',
];

/** What changes from one login to the next, while the sidecar stays. */
export const DESKTOP_VARIABLES = [
  'PATH',
  'DISPLAY',
  'XAUTHORITY',
  'WAYLAND_DISPLAY',
  'DBUS_SESSION_BUS_ADDRESS',
  'XDG_RUNTIME_DIR',
  'XDG_SESSION_ID',
  'XDG_SESSION_TYPE',
  'XDG_CURRENT_DESKTOP',
  'SWAYSOCK',
  'HYPRLAND_INSTANCE_SIGNATURE',
  'PULSE_SERVER',
  'SSH_AUTH_SOCK',
  'SSH_CONNECTION',
  'WSL_DISTRO_NAME',
  'WSL_INTEROP',
];

/** The values of `DESKTOP_VARIABLES` in some process. */
export type DesktopEnv = Record<string, string | undefined>;

/** What the sidecar chooses its desktop from. */
export interface DesktopReports {
  /** From the latest prompt or board, which may have had no desktop. */
  latest: DesktopEnv;
  /** The desktops that were reported, the newest first. Some may be gone. */
  recent: DesktopEnv[];
  /** The last desktop that the sidecar used and found to work. */
  inUse?: DesktopEnv;
}

const MAX_RECENT = 5;

const envSchema = z.lazy(() => z.record(z.string(), z.optional(z.string())));
const latestDesktop = defineRecord('sidecar', envSchema, 'desktop-env');
const desktopInUse = defineRecord('sidecar', envSchema, 'desktop-in-use');
const recentSchema = z.lazy(() => z.object({desktops: z.array(envSchema)}));
const recentDesktops = defineRecord('sidecar', recentSchema, 'recent-desktops');

function pick(names: string[], convert = (value: string) => value): Record<string, string> {
  const setNames = names.filter((name) => process.env[name]);
  return Object.fromEntries(setNames.map((name) => [name, convert(process.env[name] ?? '')]));
}

/** The whole environment of a new sidecar. It is an allowlist, since an agent's environment holds API keys. */
export function sidecarEnv(agents: AgentInfo[]): Record<string, string> {
  // These may be relative, and the sidecar has another working folder.
  const folderVariables = ['BELLBOARD_HOME', ...agents.map((agent) => agent.configDirVariable)];
  const folders = pick(folderVariables, (folder) => path.resolve(folder));
  // The launcher renames NODE_EXTRA_CA_CERTS, since loading certificates would slow every hook.
  const certificates = process.env.NODE_EXTRA_CA_CERTS || process.env.BELLBOARD_EXTRA_CA_CERTS;
  return {
    ...pick([...USER_VARIABLES, ...DESKTOP_VARIABLES]),
    ...folders,
    ...pinnedVariables,
    ...(certificates && {NODE_EXTRA_CA_CERTS: certificates}),
  };
}

/** This process's desktop variables. */
export function ownDesktopEnv(): DesktopEnv {
  return pick(DESKTOP_VARIABLES);
}

/** Whether the variables name a desktop of this machine. Over SSH they name none, even with a forwarded display. */
export function hasDesktop({SSH_CONNECTION, DISPLAY, WAYLAND_DISPLAY, WSL_DISTRO_NAME}: DesktopEnv): boolean {
  const alwaysHasOne = process.platform === 'darwin' || process.platform === 'win32';
  return !SSH_CONNECTION && (alwaysHasOne || Boolean(DISPLAY || WAYLAND_DISPLAY || WSL_DISTRO_NAME));
}

/** Reports the allowlisted part of this environment (display, D-Bus, PATH, SSH agent) to the sidecar. Never throws. */
export function recordDesktopEnv(): void {
  const env = ownDesktopEnv();
  // If this fails, the sidecar goes on with the desktop that it knows.
  bestEffort(() => {
    recordTimeZone();
    if (isSameJson(latestDesktop.peek(), env)) return;
    recordRecentDesktop(env);
    latestDesktop.write(env);
  });
}

/** Puts a desktop first among the recent ones, where a later report from SSH does not replace it. */
export function recordRecentDesktop(env: DesktopEnv): void {
  if (!hasDesktop(env)) return;
  // A hook cannot afford to build the schema. The sidecar checks the record when it reads it.
  const stored = recentDesktops.peek()?.desktops;
  const known = Array.isArray(stored) ? stored.filter(isObject) : [];
  if (isSameJson(known[0], env)) return;
  const desktops = uniqueDesktops([env, ...known]).slice(0, MAX_RECENT);
  recentDesktops.write({desktops});
}

/** Keeps the first desktop of each login. The shells of one login may differ in PATH and in their SSH agent. */
export function uniqueDesktops(desktops: DesktopEnv[]): DesktopEnv[] {
  const logins = desktops.map((env) => JSON.stringify({...env, PATH: undefined, SSH_AUTH_SOCK: undefined}));
  return desktops.filter((_, index) => logins.indexOf(logins[index] ?? '') === index);
}

/** Reads the reports. `startEnv` is what the sidecar was started with, and comes after all of them. */
export function readDesktopReports(startEnv: DesktopEnv): DesktopReports {
  const latest = latestDesktop.read() ?? startEnv;
  const recent = [...(recentDesktops.read()?.desktops ?? []), latest, startEnv].filter(hasDesktop);
  return {latest, recent, inUse: desktopInUse.read()};
}

/** Saves the desktop that works, for the next sidecar and for `doctor`. Never throws. */
export function saveDesktopInUse(env: DesktopEnv): void {
  // If this fails, the running sidecar still has the desktop in memory.
  bestEffort(() => {
    if (!isSameJson(desktopInUse.peek(), env)) desktopInUse.write(env);
  });
}

/** Makes these desktop variables this process's own. */
export function applyDesktopEnv(env: DesktopEnv): void {
  for (const name of DESKTOP_VARIABLES) {
    if (env[name]) process.env[name] = env[name];
    else delete process.env[name];
  }
}
