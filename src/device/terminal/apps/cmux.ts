import type {TerminalApp} from './app.ts';
import {GHOSTTY_SCRIPTS} from './ghostty.ts';
import {osc777} from './notifications.ts';
import {scriptedTabs} from './scripted-tabs.ts';

const BUNDLE_ID = 'com.cmuxterm.app';

/**
 * cmux, which is built on Ghostty. It sets the same variables, and understands the same AppleScript. Its own socket is of
 * no use here, because by default it refuses a process that cmux did not start, such as the sidecar.
 */
export const cmux: TerminalApp = {
  name: 'cmux',
  bundleId: BUNDLE_ID,
  matches: (env) => env.__CFBundleIdentifier === BUNDLE_ID && env.TERM_PROGRAM === 'ghostty',
  notification: osc777,
  tabs: scriptedTabs({...GHOSTTY_SCRIPTS, bundleId: BUNDLE_ID, findPaneId: ({env}) => env.CMUX_SURFACE_ID}),
};
