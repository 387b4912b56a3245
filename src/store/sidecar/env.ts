import path from 'node:path';
import * as z from 'zod/mini';
import {isObject} from '../../core/json.ts';
import {defineRecords} from '../records.ts';
import {recordTimeZone} from '../time-zone.ts';

/** They may be relative, and the sidecar has another working folder. */
const FOLDER_VARIABLES = ['BELLBOARD_HOME', 'CLAUDE_CONFIG_DIR', 'CODEX_HOME'];

/** What the sidecar keeps from whoever starts it: who the user is, and where their files are. */
const USER_VARIABLES = [
  'HOME',
  'USER',
  'LOGNAME',
  'SHELL',
  'TMPDIR',
  'TMUX_TMPDIR',
  'XDG_CONFIG_HOME',
  'XDG_STATE_HOME',
  'XDG_DATA_HOME',
  'BELLBOARD_XDG_CONFIG_HOME',
  'BELLBOARD_XDG_STATE_HOME',
  'BELLBOARD_XDG_DATA_HOME',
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
const LATEST = 'desktop-env';
const IN_USE = 'desktop-in-use';
const RECENT = 'recent-desktops';

const envSchema = z.lazy(() => z.record(z.string(), z.optional(z.string())));
const envRecords = defineRecords('sidecar', envSchema);
const recentRecords = defineRecords(
  'sidecar',
  z.lazy(() => z.object({desktops: z.array(envSchema)})),
);

const isSame = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b);

function pick(names: string[], convert = (value: string) => value): Record<string, string> {
  return Object.fromEntries(
    names.flatMap((name) => {
      const value = process.env[name];
      return value ? [[name, convert(value)]] : [];
    }),
  );
}

/** The whole environment of a new sidecar. It is an allowlist, since an agent's environment holds API keys. */
export function sidecarEnv(): Record<string, string> {
  const folders = pick(FOLDER_VARIABLES, (folder) => path.resolve(folder));
  // The launcher renames it, since loading certificates would slow every hook.
  const certificates = process.env.NODE_EXTRA_CA_CERTS || process.env.BELLBOARD_EXTRA_CA_CERTS;
  return {
    ...pick([...USER_VARIABLES, ...DESKTOP_VARIABLES]),
    ...folders,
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
  try {
    recordTimeZone();
    if (isSame(envRecords.peek(LATEST), env)) return;
    recordRecentDesktop(env);
    envRecords.write(LATEST, env);
  } catch {
    // The sidecar goes on with the desktop that it knows.
  }
}

/** Puts a desktop first among the recent ones, where a later report from SSH does not replace it. */
export function recordRecentDesktop(env: DesktopEnv): void {
  if (!hasDesktop(env)) return;
  // A hook cannot afford to build the schema. The sidecar checks the record when it reads it.
  const stored = recentRecords.peek(RECENT)?.desktops;
  const known = Array.isArray(stored) ? stored.filter(isObject) : [];
  if (isSame(known[0], env)) return;
  const desktops = uniqueDesktops([env, ...known]).slice(0, MAX_RECENT);
  recentRecords.write(RECENT, {desktops});
}

/** The first of each login. Its shells may differ in PATH and in their SSH agent. */
export function uniqueDesktops(desktops: DesktopEnv[]): DesktopEnv[] {
  const logins = desktops.map((env) => JSON.stringify({...env, PATH: undefined, SSH_AUTH_SOCK: undefined}));
  return desktops.filter((_, index) => logins.indexOf(logins[index] ?? '') === index);
}

/** Reads the reports. `startEnv` is what the sidecar was started with, and comes after all of them. */
export function readDesktopReports(startEnv: DesktopEnv): DesktopReports {
  const latest = envRecords.read(LATEST) ?? startEnv;
  const recent = [...(recentRecords.read(RECENT)?.desktops ?? []), latest, startEnv].filter(hasDesktop);
  return {latest, recent, inUse: envRecords.read(IN_USE)};
}

/** Saves the desktop that works, for the next sidecar and for `doctor`. Never throws. */
export function saveDesktopInUse(env: DesktopEnv): void {
  try {
    if (!isSame(envRecords.peek(IN_USE), env)) envRecords.write(IN_USE, env);
  } catch {
    // The running sidecar remembers it too.
  }
}

/** Makes these desktop variables this process's own. */
export function applyDesktopEnv(env: DesktopEnv): void {
  for (const name of DESKTOP_VARIABLES) {
    if (env[name]) process.env[name] = env[name];
    else delete process.env[name];
  }
}
