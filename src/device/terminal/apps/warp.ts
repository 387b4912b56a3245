import {run} from '../../../system/run.ts';
import type {TerminalApp} from './app.ts';

/** Warp's other links open tabs and run launch configurations, so only a link to a pane is opened. */
const PANE_LINK = /^warp[a-z]*:\/\/session\/[\da-f-]+$/;

/** Warp on macOS. It gives each pane a link that selects it, and does not say which pane is selected. */
export const warp: TerminalApp = {
  name: 'Warp',
  matches: (env) =>
    process.platform === 'darwin' &&
    env.TERM_PROGRAM === 'WarpTerminal' &&
    // Each of its release channels has a bundle id of its own.
    (env.__CFBundleIdentifier?.startsWith('dev.warp.') ?? true),
  tabs: {
    raises: true,
    remedy: 'Selecting it needs a version of Warp that sets WARP_FOCUS_URL.',
    isSelected: async () => null,
    select: async ({env: {WARP_FOCUS_URL: link = ''}}) =>
      PANE_LINK.test(link) && (await run('open', [link])).ok,
  },
};
