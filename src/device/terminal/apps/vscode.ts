import fs from 'node:fs';
import path from 'node:path';
import {readExecutable} from '../../../system/process/index.ts';
import {run} from '../../../system/run.ts';
import {listAppPids, type TerminalProcess} from '../process.ts';
import {backgroundTargets} from '../tint/targets.ts';
import type {TerminalApp} from './app.ts';

const BUNDLE_IDS = ['com.microsoft.VSCode', 'com.microsoft.VSCodeInsiders', 'com.todesktop.230313mzl4w4u92'];

/** Each editor's command, and the path of its program or of its server, as in WSL. */
const COMMANDS = {
  code: /[/\\]code(?:\.exe)?$|\/\.vscode-server\//i,
  'code-insiders': /[/\\]code(?:-| - )insiders(?:\.exe)?$|\/\.vscode-server-insiders\//i,
  codium: /[/\\](?:vs)?codium(?:\.exe)?$|\/\.vscodium-server\//i,
  cursor: /[/\\]cursor(?:\.exe)?$|\/\.cursor-server\//i,
  windsurf: /[/\\]windsurf(?:\.exe)?$|\/\.windsurf-server\//i,
};

/** VS Code and its forks, which all set the same variables. Nothing outside them can select a terminal's tab. */
export const vscode: TerminalApp = {
  name: 'the editor',
  // A session in the editor's own panel has no terminal, and so no `TERM_PROGRAM`.
  matches: (env) => env.TERM_PROGRAM === 'vscode' || BUNDLE_IDS.includes(env.__CFBundleIdentifier ?? ''),
  // A fork can have any name, but it is built on Electron.
  file: /^(?:electron|libffmpeg\.so)$/,
  embedded: true,
  tintTargets: backgroundTargets,
  async raiseFolder(terminal, folder) {
    const bundleId = terminal.env.__CFBundleIdentifier;
    if (!bundleId) {
      const command = findCommand(terminal);
      return command !== undefined && (await run(command, [folder], {timeoutMs: 10_000})).ok;
    }
    // Any folder but a window's own opens a new window. A subfolder or a linked worktree is seldom a window's own.
    if (!fs.existsSync(path.join(folder, '.git', 'HEAD'))) return false;
    // On macOS their commands are often not on the PATH, and the bundle also tells their forks apart.
    return (await run('open', ['-b', bundleId, folder])).ok;
  },
};

/** Undefined for a fork that is not listed, and for code-server, because `code` would open another editor. */
function findCommand(terminal: TerminalProcess): string | undefined {
  const {ancestors, env} = terminal;
  // On Windows no ancestors are known. But the editor's git extension names the program in each terminal, and a
  // session in the editor's panel gets the path of a cache, in a folder that is named after the editor.
  const named =
    env.VSCODE_GIT_ASKPASS_NODE ?? env.VSCODE_CODE_CACHE_PATH?.replace(/[/\\]CachedData[/\\].*/, '');
  const programs = ancestors.length > 0 ? listAppPids(terminal).map(readExecutable) : [named ?? ''];
  if (ancestors.length === 0 && env.CURSOR_TRACE_ID) return 'cursor';
  return Object.entries(COMMANDS).find(([, pattern]) => programs.some((file) => pattern.test(file)))?.[0];
}
