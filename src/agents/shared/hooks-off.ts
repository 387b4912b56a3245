// What the agents share about settings that switch our hooks off.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type {Note} from '../../core/board.ts';
import type {Check} from '../../core/check.ts';
import type {StartService} from '../../core/service.ts';
import {SIZE_LIMITS} from '../../core/size-limits.ts';
import {cleanLine} from '../../core/text.ts';
import {HOUR_MS} from '../../core/time.ts';
import type {Reader} from '../../store/reader.ts';

/** The id of the board's note about hooks that are switched off. */
export const HOOKS_OFF = 'hooks-off';

/** A setting that keeps an agent from running our hooks. */
export interface HooksOff {
  file: string;
  /** As it is written in the file. */
  setting: string;
  /** Only an administrator can change the file. */
  isManaged: boolean;
}

const distinct = (found: (HooksOff | undefined)[]) => [
  ...new Map(found.flatMap((off) => (off ? [[off.file, off] as const] : []))).values(),
];

/** The board's notes, one for each file. */
export function toHooksOffNotes(found: (HooksOff | undefined)[]): Note[] {
  return distinct(found).map(({file, setting}) => {
    const shortFile = file.replace(os.homedir() + path.sep, `~${path.sep}`);
    const text = cleanLine(`Hooks are off: remove ${setting} from ${shortFile}`);
    return {id: HOOKS_OFF, level: 'warning', text};
  });
}

/** The findings of `doctor`, one for each file. */
export function toHooksOffChecks(name: string, found: (HooksOff | undefined)[]): Check[] {
  return distinct(found).map(({file, setting, isManaged}) => ({
    name,
    level: 'fault',
    text: `${file} sets ${setting}, so bellboard's hooks do not run, and alerts can be missed.`,
    repair: isManaged
      ? 'Ask your administrator to allow hooks. Until then, keep a board open.'
      : 'Remove that setting, and restart the sessions that it applies to.',
  }));
}

/** The main working tree of the repository whose `.git` this is. In a linked worktree, `.git` is a file that points there. */
function loadMainRoot(dotGit: string): string | undefined {
  const stats = fs.statSync(dotGit, {throwIfNoEntry: false});
  if (!stats) return undefined;
  const pointer = stats.isFile() ? fs.readFileSync(dotGit, 'utf8') : '';
  const mainRoot = /^gitdir: (.+)[/\\]\.git[/\\]worktrees[/\\]/.exec(pointer)?.[1];
  return path.resolve(path.dirname(dotGit), mainRoot ?? '');
}

/** The folders from `cwd` up to the top of its checkout, and the repository's main working tree. Without git, both are `cwd`. */
export function findProjectFolders(cwd: string, reader: Reader): {folders: string[]; mainRoot: string} {
  const folders: string[] = [];
  for (
    let folder = cwd;
    path.isAbsolute(folder) && folder !== path.dirname(folder);
    folder = path.dirname(folder)
  ) {
    folders.push(folder);
    const mainRoot = reader.read(path.join(folder, '.git'), loadMainRoot);
    if (mainRoot) return {folders, mainRoot};
  }
  return {folders: [cwd], mainRoot: cwd};
}

/** The text of a settings file, which may come from any repository. Anything but a regular file of a sane size is empty. */
export function readSettingsText(file: string): string {
  const stats = fs.statSync(file, {throwIfNoEntry: false});
  const isReadable = stats?.isFile() && stats.size <= SIZE_LIMITS.agentSettingsBytes;
  return isReadable ? fs.readFileSync(file, 'utf8').replace(/^\uFEFF/, '') : '';
}

/**
 * A session whose hooks are switched off cannot start a sidecar. So a sidecar that has seen such a session keeps running
 * for a few days without any session, and is there to alert for the next one.
 */
export const startHooksOffWatch: StartService = () => {
  const stayMs = 72 * HOUR_MS;
  let hasHooksOff = false;
  let stayUntilMs = 0;
  return {
    update({notes}) {
      if (hasHooksOff) stayUntilMs = Date.now() + stayMs;
      hasHooksOff = notes.some(({id}) => id === HOOKS_OFF);
    },
    isBusy: () => hasHooksOff || Date.now() < stayUntilMs,
    stop() {},
  };
};
