import fs from 'node:fs';
import path from 'node:path';
import {run} from '../../../system/run.ts';
import {backgroundTargets} from '../tint/targets.ts';
import type {TerminalApp} from './app.ts';

const BUNDLE_IDS = ['com.microsoft.VSCode', 'com.microsoft.VSCodeInsiders', 'com.todesktop.230313mzl4w4u92'];

/** VS Code and Cursor. Nothing outside them can select a terminal's tab. */
export const vscode: TerminalApp = {
  name: 'the editor',
  // A session in the editor's own panel has no terminal, and so no `TERM_PROGRAM`.
  matches: (env) => env.TERM_PROGRAM === 'vscode' || BUNDLE_IDS.includes(env.__CFBundleIdentifier ?? ''),
  embedded: true,
  tintTargets: backgroundTargets,
  async raiseFolder({env}, folder) {
    // Any folder but a window's own opens a new window. A subfolder or a linked worktree is seldom a window's own.
    if (env.__CFBundleIdentifier && !fs.existsSync(path.join(folder, '.git', 'HEAD'))) return false;
    // On macOS their commands are often not on the PATH, and the bundle also tells their forks apart.
    const opened = env.__CFBundleIdentifier
      ? await run('open', ['-b', env.__CFBundleIdentifier, folder])
      : await run(env.CURSOR_TRACE_ID ? 'cursor' : 'code', [folder], {timeoutMs: 10_000});
    return opened.ok;
  },
};
