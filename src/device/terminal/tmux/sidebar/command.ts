import path from 'node:path';
import {distFolder} from '../../../../store/bundles.ts';

/** Set only in the sidebar's own pane. It holds the layout that its first window had before. */
export const LAYOUT_VARIABLE = 'BELLBOARD_SIDEBAR_LAYOUT';

/** The words that run `bellboard sidebar` from tmux, whose environment may lack the variables that place our folders. */
export function sidebarCommand(...extraVariables: string[]): string[] {
  const variables = Object.entries(process.env)
    .filter(([name]) => /^(BELLBOARD_(?!TMUX_CLIENT|SIDEBAR_)|XDG_\w+_HOME$)/.test(name))
    .map(([name, value]) => `${name}=${value}`);
  const program = [process.execPath, path.join(distFolder(), 'bellboard.cjs'), 'sidebar'];
  return ['env', ...variables, ...extraVariables, ...program];
}
