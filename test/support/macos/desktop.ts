// The desktop that the stand-in for `osascript` reports.
import fs from 'node:fs';
import path from 'node:path';
import {shellQuote} from '../../../src/core/text.ts';

export const ITERM = {TERM_PROGRAM: 'iTerm.app', __CFBundleIdentifier: 'com.googlecode.iterm2'};
export const SAFARI = {id: 'com.apple.Safari', pid: 77};

const DEFAULTS = {
  /** With 0, the user types all the time. */
  idleSeconds: 0,
  login: {kCGSSessionOnConsoleKey: true},
  front: {id: 'com.googlecode.iterm2', pid: 1},
  /** The tty of the terminal's selected tab. */
  tab: '',
  /** Or `hangs`, `dies` or `prints nonsense`. */
  helper: 'works',
  /** The Automation permission. Or `refuses`, or `hangs` while macOS asks the user. */
  automation: 'works',
  /** Or `refuses` or `hangs`. */
  notifier: 'works',
  /** Or `lost`. */
  fileEvents: 'delayed',
};

export const desktopFile = (sandbox) => path.join(sandbox.root, 'desktop.json');

export function readMacDesktop(sandbox) {
  return fs.existsSync(desktopFile(sandbox)) ? JSON.parse(sandbox.read(desktopFile(sandbox))) : DEFAULTS;
}

/** Changes the desktop, also for the helpers that already run. */
export function setMacDesktop(sandbox, changes = {}) {
  const draft = sandbox.write(`${desktopFile(sandbox)}.draft`, {...readMacDesktop(sandbox), ...changes});
  fs.renameSync(draft, desktopFile(sandbox));
}

/** The pid of each helper that was started. */
export function listHelpers(sandbox) {
  const file = `${desktopFile(sandbox)}.helpers`;
  return fs.existsSync(file) ? sandbox.read(file).split('\n').filter(Boolean).map(Number) : [];
}

/** The line of a shell script that becomes the stand-in for `osascript`. */
export function osascriptCommand(sandbox) {
  const words = [process.execPath, path.join(import.meta.dirname, 'osascript.cjs'), desktopFile(sandbox)];
  return `NODE_OPTIONS= exec ${words.map(shellQuote).join(' ')} "$@"`;
}
