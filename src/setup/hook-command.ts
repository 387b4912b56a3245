// The commands that we register with an agent. Codex ties its trust to their text, so they never name a version.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type {Installer} from '../agents/agent.ts';
import {shellQuote} from '../core/text.ts';
import {launcherFile} from '../store/launcher.ts';
import {isWithin} from '../system/folder-watch.ts';
import {
  findHookLauncher,
  findOurHooks,
  type HookCommand,
  LOAD_LAUNCHER,
  SHELL_WORD,
  unquoteShellWord,
} from '../agents/shared/our-hook.ts';

const STATUS_LINE = new RegExp(
  String.raw`^test ! -r (${SHELL_WORD}) \|\| exec /bin/sh \1 statusline(?: -- (${SHELL_WORD}); eval \2)?$`,
);

/** Valid in sh, bash, zsh and fish. `exec` lets the agent's signals reach us, and a missing launcher is a silent success. */
function throughLauncher(args: string): string {
  const file = process.platform === 'win32' ? launcherFile().replaceAll('\\', '/') : launcherFile();
  return `test ! -r ${shellQuote(file)} || exec /bin/sh ${shellQuote(file)} ${args}`;
}

export function hookCommand({id, takesHookArguments}: Installer): HookCommand {
  if (process.platform !== 'win32') return {command: throughLauncher(`hook ${id}`)};
  if (takesHookArguments) {
    // fnm gives each shell a temporary link to Node.
    const node = process.execPath.includes('fnm_multishells')
      ? fs.realpathSync(process.execPath)
      : process.execPath;
    return {command: node, args: ['-e', LOAD_LAUNCHER, `${launcherFile()}.cjs`, id]};
  }
  // cmd and PowerShell read an unquoted path alike, and quotes can get lost before they reach either.
  const file = `${launcherFile()}.cmd`.replace(/^.*[^\w:\\.-].*$/, '"$&"');
  return {command: `cmd.exe /d /c if exist ${file} ${file} hook ${id}`};
}

/** Whether the text of a JSON file has this installation's hook command for that agent. The file need not parse. */
export function hasHookCommand(text: string, installer: Installer): boolean {
  return findOurHooks(text, installer.id).includes(findHookLauncher(hookCommand(installer)) ?? '');
}

/**
 * False for the launcher of another machine that shares the agent's settings file. True for our own, even if deleted.
 */
export function isOnThisMachine(launcher: string): boolean {
  const file = path.normalize(launcher);
  return file.startsWith(launcherFile()) || isWithin(file, os.homedir()) || fs.existsSync(file);
}

/**
 * The command of our status line. It contains the user's `previous` command, which therefore still runs if bellboard's
 * files are lost.
 */
export function statusLineCommand(previous: string | undefined): string {
  if (!previous) return throughLauncher('statusline');
  return `${throughLauncher(`statusline -- ${shellQuote(previous)}`)}; eval ${shellQuote(previous)}`;
}

/** Reads a command that `statusLineCommand` made. Returns undefined for anyone else's command. */
export function parseStatusLine(command: string): {previous: string | undefined} | undefined {
  const match = STATUS_LINE.exec(command);
  return match ? {previous: match[2] && unquoteShellWord(match[2])} : undefined;
}

export function isLocalStatusLine(command: string): boolean {
  const launcher = STATUS_LINE.exec(command)?.[1];
  return launcher !== undefined && isOnThisMachine(unquoteShellWord(launcher));
}
