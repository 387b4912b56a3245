import {backgroundTargets} from '../tint/targets.ts';
import {readCachedWindow} from '../window-cache.ts';
import {osc777} from './notifications.ts';
import {currentPane, scriptedTabs} from './scripted-tabs.ts';
import type {TerminalProcess} from '../process.ts';
import type {Tabs, TerminalApp} from './app.ts';

export const GHOSTTY_SCRIPTS = {
  bundleId: 'com.mitchellh.ghostty',
  current: 'id of focused terminal of selected tab of front window',
  // With several windows, another one is reported to stay in front at times, so the script checks the result.
  select: `focus (first terminal whose id is wanted)
activate
repeat 10 times
  if id of focused terminal of selected tab of front window is wanted then return "found"
  delay 0.1
end repeat`,
  findPaneId: (terminal: TerminalProcess) => readCachedWindow(terminal)?.tab,
};

const tabs: Tabs = {
  ...scriptedTabs(GHOSTTY_SCRIPTS),
  identify: (cachedRun) => currentPane(GHOSTTY_SCRIPTS, cachedRun),
  remedy:
    'bellboard finds its tab when you type a prompt. That needs Ghostty 1.3 and the Automation permission.',
};

/** Ghostty, whose tabs can be scripted on macOS alone. */
export const ghostty: TerminalApp = {
  name: 'Ghostty',
  bundleId: GHOSTTY_SCRIPTS.bundleId,
  file: /^ghostty$/,
  // SSH passes on only `TERM`.
  matches: (env) => (env.TERM_PROGRAM ? env.TERM_PROGRAM === 'ghostty' : env.TERM === 'xterm-ghostty'),
  notification: osc777,
  tintTargets: backgroundTargets,
  get tabs() {
    return process.platform === 'darwin' ? tabs : undefined;
  },
};
