import os from 'node:os';
import path from 'node:path';

function ownFolder(kind: string, variable: string, fallback: string): string {
  const {BELLBOARD_HOME, [variable]: base} = process.env;
  if (BELLBOARD_HOME) return path.resolve(BELLBOARD_HOME, kind);
  // The XDG specification says to ignore a relative value.
  return path.join(base && path.isAbsolute(base) ? base : path.join(os.homedir(), fallback), 'bellboard');
}

/** A path in the folder of the user's settings. */
export function configPath(...parts: string[]): string {
  return path.join(ownFolder('config', 'XDG_CONFIG_HOME', '.config'), ...parts);
}

/** A path in the folder of sessions, marks, logs and usage history. */
export function statePath(...parts: string[]): string {
  return path.join(ownFolder('state', 'XDG_STATE_HOME', '.local/state'), ...parts);
}

/** A path in the folder of the installed copy, which outlives an npx cache or a Node upgrade. */
export function dataPath(...parts: string[]): string {
  return path.join(ownFolder('data', 'XDG_DATA_HOME', '.local/share'), ...parts);
}
