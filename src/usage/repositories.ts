import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import * as z from 'zod/mini';
import {findCheckout, listWorktrees} from '../store/git.ts';
import {directReader} from '../store/reader.ts';
import {defineRecord} from '../store/records.ts';

/**
 * By working folder: the main folder of its repository, or the folder itself outside any. It is stored because git
 * forgets a worktree that is removed, while the usage history keeps it.
 */
const knownRepositories = defineRecord('usage/repositories', z.record(z.string(), z.string()));

/** The repository of each of `folders`. A folder is looked at when it is new, and again while it is in use. */
export function updateRepositories(folders: string[], foldersInUse: string[]): Map<string, string> {
  const known = new Map(Object.entries(knownRepositories.read() ?? {}));
  const due = [...foldersInUse, ...folders.filter((cwd) => !known.has(cwd))];
  const deleted: string[] = [];
  for (const cwd of new Set(due)) {
    if (fs.existsSync(cwd)) known.set(cwd, findRepository(cwd));
    else if (!known.has(cwd)) deleted.push(cwd);
  }
  // Git goes on listing a worktree whose folder was deleted without it, until `git worktree prune`.
  const worktrees = (deleted.length > 0 ? [...new Set(known.values())] : []).flatMap((repository) =>
    listWorktrees(repository).map((root) => ({root, repository})),
  );
  for (const cwd of deleted) {
    const worktree = worktrees.find(({root}) => `${cwd}${path.sep}`.startsWith(`${root}${path.sep}`));
    known.set(cwd, worktree?.repository ?? findRepository(cwd));
  }
  if (due.length > 0) knownRepositories.writeIfChanged(Object.fromEntries(known));
  return known;
}

/** This also works for a deleted folder that was inside its repository. */
function findRepository(cwd: string): string {
  const repository = findCheckout(cwd, directReader)?.repository.path;
  // A repository of dotfiles in the home folder would make one project of everything under it.
  return repository === undefined || repository === os.homedir() ? cwd : repository;
}
