// Finds the program that draws a terminal's window. Variables cannot tell: a fork sets those of the terminal that it is
// built on, and every terminal passes on those of the terminal that started it.
import path from 'node:path';
import {isInForeground, listMappedFiles, type ProcessNode} from '../../system/process/index.ts';
import {memoizePerProbe, type Run} from '../../system/run.ts';

const DISPLAY_LIBRARY = /^lib(?:X11|xcb|wayland-client)\./;
/** These editors load a display library even when they run inside a terminal. */
const TERMINAL_EDITOR = /^(?:vim|emacs)\b/;

/** Nix names a program `.NAME-wrapped`. */
const listFileNames = memoizePerProbe((pid: number) =>
  listMappedFiles(pid).map((file) => path.basename(file).replace(/^\.(.+)-wrapped$/, '$1')),
);

/**
 * The file names of the program and the libraries that draw the window around a process, given its ancestors. Undefined
 * off Linux, and when a program without a window provides the terminal, as sshd and a multiplexer's server do.
 */
export function findApplicationFiles(ancestors: ProcessNode[], cachedRun: Run): string[] | undefined {
  for (const [index, {pid, tty}] of ancestors.entries()) {
    const childTty = ancestors[index - 1]?.tty;
    if (!childTty || childTty === tty) continue;
    const files = listFileNames(pid, cachedRun);
    const has = (pattern: RegExp) => files.some((file) => pattern.test(file));
    if (has(DISPLAY_LIBRARY) && !(has(TERMINAL_EDITOR) && isInForeground(pid))) return files;
    // A wrapper such as `script` or `sudo` is itself in a terminal, so the search goes on from there.
    if (tty === null) break;
  }
  return undefined;
}

/** The bundle id of the macOS application among these processes, which are listed from the innermost outwards. */
export async function findBundleId(pids: number[], cachedRun: Run): Promise<string | undefined> {
  const infos = await Promise.all(
    pids.map((pid) => cachedRun('lsappinfo', ['info', '-only', 'bundleid,pid', String(pid)])),
  );
  // Older releases print `"CFBundleIdentifier"="…"`, and newer ones `bundleID="…"`.
  const ids = infos.flatMap(
    ({stdout}) => /(?:"CFBundleIdentifier"|bundleID)="([^"]+)"/.exec(stdout)?.[1] ?? [],
  );
  // The outermost is the application, because an editor's helper processes have bundles of their own.
  return ids.at(-1);
}
