import fs from 'node:fs';
import path from 'node:path';
import {bestEffort} from '../core/errors.ts';
import type {Repository} from '../core/session.ts';
import {cleanLine} from '../core/text.ts';
import type {Reader} from './reader.ts';

/** A worktree or a submodule has a file here, which names the real folder. */
function loadGitFolder(dotGit: string): string | undefined {
  const stats = fs.statSync(dotGit, {throwIfNoEntry: false});
  if (!stats?.isFile()) return stats && dotGit;
  const target = /^gitdir: (.+)/.exec(fs.readFileSync(dotGit, 'utf8'))?.[1];
  return target && path.resolve(path.dirname(dotGit), target.trim());
}

function loadBranch(head: string): string | undefined {
  const content = fs.readFileSync(head, 'utf8');
  const branch = /^ref: refs\/heads\/(.+)/.exec(content)?.[1] ?? /^[0-9a-f]{7}/.exec(content)?.[0];
  // A repository that keeps its refs in a reftable has only a placeholder here.
  return branch && branch !== '.invalid' ? cleanLine(branch, 100) : undefined;
}

/** A linked worktree's git folder has a file that names the git folder of the whole repository. */
function loadMainFolder(commondir: string): string {
  const folder = path.resolve(path.dirname(commondir), fs.readFileSync(commondir, 'utf8').trim());
  // A bare repository is its own main folder, unless it is hidden in one, as `.bare` is.
  return path.basename(folder).startsWith('.') ? path.dirname(folder) : folder;
}

export interface Checkout {
  /** The checkout's top folder. */
  root: string;
  branch: string | null;
  repository: Repository;
}

/** The checkout that holds `cwd`, from git's files alone. */
export function findCheckout(cwd: string, reader: Reader): Checkout | undefined {
  for (let root = cwd; path.isAbsolute(root) && root !== path.dirname(root); root = path.dirname(root)) {
    const dotGit = `${root}${path.sep}.git`;
    const gitFolder = reader.read(dotGit, loadGitFolder);
    if (!gitFolder) continue;
    const branch = reader.read(`${gitFolder}${path.sep}HEAD`, loadBranch) ?? null;
    const linkedTo =
      gitFolder === dotGit ? undefined : reader.read(`${gitFolder}${path.sep}commondir`, loadMainFolder);
    const mainFolder = linkedTo ?? root;
    const name = cleanLine(path.basename(mainFolder, '.git'), 100);
    return {root, branch, repository: {name, path: mainFolder, isWorktree: linkedTo !== undefined}};
  }
  return undefined;
}

/** The top folders of the linked worktrees that a repository lists. They need not exist any more. */
export function listWorktrees(mainFolder: string): string[] {
  const folder = path.join(mainFolder, '.git', 'worktrees');
  return (bestEffort(() => fs.readdirSync(folder)) ?? []).flatMap((name) => {
    const dotGit = bestEffort(() => fs.readFileSync(path.join(folder, name, 'gitdir'), 'utf8').trim());
    return dotGit ? [path.dirname(path.resolve(folder, name, dotGit))] : [];
  });
}
