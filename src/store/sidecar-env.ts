import path from 'node:path';
import * as z from 'zod/mini';
import {defineRecords} from './records.ts';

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

const KEY = 'desktop-env';
const recorded = defineRecords(
  'sidecar',
  z.lazy(() => z.record(z.string(), z.string())),
);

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

/** Records the allowlisted part of this environment (display, D-Bus, PATH, SSH agent) for the sidecar. Never throws. */
export function recordDesktopEnv(): void {
  const current = pick(DESKTOP_VARIABLES);
  try {
    if (JSON.stringify(recorded.peek(KEY)) !== JSON.stringify(current)) recorded.write(KEY, current);
  } catch {
    // The sidecar goes on with the desktop that it knows.
  }
}

/** Makes the desktop that was recorded last this process's own. */
export function adoptDesktopEnv(): void {
  const desktop = recorded.read(KEY);
  if (!desktop) return;
  for (const name of DESKTOP_VARIABLES) {
    if (desktop[name]) process.env[name] = desktop[name];
    else delete process.env[name];
  }
}
