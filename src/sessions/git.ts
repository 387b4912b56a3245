import fs from 'node:fs';
import path from 'node:path';
import {cleanLine} from '../core/text.ts';
import type {Reader} from '../store/reader.ts';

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

/** The top of the checkout that holds `cwd`, and its branch, from git's files alone. */
export function findCheckout(cwd: string, reader: Reader): {root: string; branch: string | null} | undefined {
  for (let root = cwd; path.isAbsolute(root) && root !== path.dirname(root); root = path.dirname(root)) {
    const gitFolder = reader.read(`${root}${path.sep}.git`, loadGitFolder);
    if (gitFolder) return {root, branch: reader.read(`${gitFolder}${path.sep}HEAD`, loadBranch) ?? null};
  }
  return undefined;
}
