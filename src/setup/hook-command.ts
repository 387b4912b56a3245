// The commands that we register with an agent. Codex ties its trust to their text, so they never name a version.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type {Installer} from '../agents/agent.ts';
import {shellQuote} from '../core/text.ts';
import {launcherFile} from '../store/launcher.ts';
import {isWithin} from '../system/folder-watch.ts';

const WORD = String.raw`(?:[\w@%+:,./-]|'[^']*'|\\')+`;
const SH_HOOK = new RegExp(String.raw`^test ! -r (${WORD}) \|\| exec /bin/sh \1 hook \S+$`);
const CMD_HOOK = /^cmd \/d \/c if exist ("[^"]+"|\S+) \1 hook \S+$/;
const STATUS_LINE = new RegExp(
  String.raw`^test ! -r (${WORD}) \|\| exec /bin/sh \1 statusline(?: -- (${WORD}); eval \2)?$`,
);

const unquote = (word: string) => word.replace(/'([^']*)'|\\(')/g, '$1$2');

/** Valid in sh, bash, zsh and fish. `exec` lets the agent's signals reach us, and a missing launcher is a silent success. */
function throughLauncher(args: string): string {
  const file = process.platform === 'win32' ? launcherFile().replaceAll('\\', '/') : launcherFile();
  return `test ! -r ${shellQuote(file)} || exec /bin/sh ${shellQuote(file)} ${args}`;
}

/** Whether that agent hands its hooks to cmd or PowerShell, and not to a POSIX shell. */
export function usesWindowsShell(wiring: Installer): boolean {
  return process.platform === 'win32' && !wiring.usesBashOnWindows;
}

/** The command of every hook of that agent. */
export function hookCommand(wiring: Installer): string {
  if (!usesWindowsShell(wiring)) return throughLauncher(`hook ${wiring.id}`);
  // Both shells take a bare word alike, while quotes are lost on some ways to them.
  const file = `${launcherFile()}.cmd`.replace(/^.*[^\w:\\.-].*$/, '"$&"');
  return `cmd /d /c if exist ${file} ${file} hook ${wiring.id}`;
}

/** The launcher that a hook command of bellboard runs; undefined for anyone else's command. */
export function launcherIn(command: string): string | undefined {
  const word = SH_HOOK.exec(command)?.[1];
  const file = word ? unquote(word) : CMD_HOOK.exec(command)?.[1]?.replaceAll('"', '');
  return file && /[/\\]bellboard(?:\.cmd)?$/.test(file) ? file : undefined;
}

/** False for the launcher of another machine that shares the agent's settings file. Ours may have been deleted. */
export function isOnThisMachine(launcher: string): boolean {
  const file = path.normalize(launcher);
  return file.startsWith(launcherFile()) || isWithin(file, os.homedir()) || fs.existsSync(file);
}

/** Our status line. It carries the user's own, which so survives the loss of any file of ours, and runs without us. */
export function statusLineCommand(previous: string | undefined): string {
  if (!previous) return throughLauncher('statusline');
  return `${throughLauncher(`statusline -- ${shellQuote(previous)}`)}; eval ${shellQuote(previous)}`;
}

/** What a command made by `statusLineCommand` carries; undefined for anyone else's command. */
export function parseStatusLine(command: string): {previous: string | undefined} | undefined {
  const match = STATUS_LINE.exec(command);
  return match ? {previous: match[2] && unquote(match[2])} : undefined;
}

/** Whether a command is the status line of bellboard on this machine. */
export function isLocalStatusLine(command: string): boolean {
  const launcher = STATUS_LINE.exec(command)?.[1];
  return launcher !== undefined && isOnThisMachine(unquote(launcher));
}
