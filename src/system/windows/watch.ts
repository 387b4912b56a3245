import path from 'node:path';

/** When a watched folder is deleted, Node on Windows reports its full path again and again until the watcher is closed. */
export function namesDeletedFolder(name: string | null): boolean {
  return process.platform === 'win32' && name !== null && path.win32.isAbsolute(name);
}
