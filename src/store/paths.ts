import os from 'node:os';
import path from 'node:path';

/** The XDG variables that place our folders. */
export const XDG_VARIABLES = ['XDG_CONFIG_HOME', 'XDG_STATE_HOME', 'XDG_DATA_HOME'];

/** The variables that a launcher would set. They are empty but in a plugin, which must not change its agent's. */
export const pinnedVariables: Record<string, string> = {};

/** Makes this process use the folders that setup saw. `env` is from the record of the installed copy. */
export function pinFolders(env: Record<string, string | null>): void {
  pinnedVariables.BELLBOARD_HOME = env.BELLBOARD_HOME ?? '';
  for (const name of XDG_VARIABLES) pinnedVariables[`BELLBOARD_${name}`] = env[name] ?? 'default';
}

const readVariable = (name: string) => pinnedVariables[name] ?? process.env[name];

/** The launcher passes on what setup saw as `BELLBOARD_XDG_…`, so that the user's own programs keep their values. */
export function readXdgVariable(name: string): string | undefined {
  const value = readVariable(`BELLBOARD_${name}`) ?? process.env[name];
  // The XDG specification says to ignore a relative value.
  return value && path.isAbsolute(value) ? value : undefined;
}

function ownPath(kind: string, variable: string, fallback: string, parts: string[]): string {
  const home = readVariable('BELLBOARD_HOME');
  if (home) return path.join(path.resolve(home), kind, ...parts);
  return path.join(readXdgVariable(variable) ?? `${os.homedir()}/${fallback}`, 'bellboard', ...parts);
}

/** A path in the folder of the user's settings. */
export function configPath(...parts: string[]): string {
  return ownPath('config', 'XDG_CONFIG_HOME', '.config', parts);
}

/** A path in the folder of sessions, user flags, logs and usage history. */
export function statePath(...parts: string[]): string {
  return ownPath('state', 'XDG_STATE_HOME', '.local/state', parts);
}

/** A path in the folder of the installed copy, which outlives an npx cache or a Node upgrade. */
export function dataPath(...parts: string[]): string {
  return ownPath('data', 'XDG_DATA_HOME', '.local/share', parts);
}
