import os from 'node:os';
import path from 'node:path';

/** The XDG variables that place our folders. */
export const XDG_VARIABLES = ['XDG_CONFIG_HOME', 'XDG_STATE_HOME', 'XDG_DATA_HOME'];

/** The launcher passes on what setup saw as `BELLBOARD_XDG_…`, so that the user's own programs keep their values. */
export function readXdgVariable(name: string): string | undefined {
  const value = process.env[`BELLBOARD_${name}`] ?? process.env[name];
  // The XDG specification says to ignore a relative value.
  return value && path.isAbsolute(value) ? value : undefined;
}

function ownFolder(kind: string, variable: string, fallback: string): string {
  const {BELLBOARD_HOME} = process.env;
  if (BELLBOARD_HOME) return path.resolve(BELLBOARD_HOME, kind);
  return path.join(readXdgVariable(variable) ?? path.join(os.homedir(), fallback), 'bellboard');
}

/** A path in the folder of the user's settings. */
export function configPath(...parts: string[]): string {
  return path.join(ownFolder('config', 'XDG_CONFIG_HOME', '.config'), ...parts);
}

/** A path in the folder of sessions, user flags, logs and usage history. */
export function statePath(...parts: string[]): string {
  return path.join(ownFolder('state', 'XDG_STATE_HOME', '.local/state'), ...parts);
}

/** A path in the folder of the installed copy, which outlives an npx cache or a Node upgrade. */
export function dataPath(...parts: string[]): string {
  return path.join(ownFolder('data', 'XDG_DATA_HOME', '.local/share'), ...parts);
}
