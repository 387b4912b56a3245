import * as z from 'zod/mini';
import {parseJson} from '../../../core/json.ts';
import {type Run, run} from '../../../system/run.ts';
import {backgroundTargets} from '../tint/targets.ts';
import {osc777} from './notifications.ts';
import type {TerminalProcess} from '../process.ts';
import type {TerminalApp} from './app.ts';

const clients = z.array(z.object({focused_pane_id: z.nullish(z.number())}));

/** WezTerm, through its `cli`, which selects a pane but raises no window. */
export const wezterm: TerminalApp = {
  name: 'WezTerm',
  bundleId: 'com.github.wez.wezterm',
  file: /^wezterm(?:-gui)?$/,
  matches: (env) => env.TERM_PROGRAM === 'WezTerm',
  notification: osc777,
  tintTargets: backgroundTargets,
  tabs: {
    raises: false,
    remedy: 'Put wezterm on the PATH.',
    async isSelected(terminal, cachedRun) {
      const {stdout} = await cli(terminal, ['list-clients', '--format', 'json'], cachedRun);
      const found = parseJson(stdout, clients);
      return found?.some((client) => String(client.focused_pane_id) === terminal.env.WEZTERM_PANE) ?? null;
    },
    async select(terminal) {
      return (await cli(terminal, ['activate-pane', '--pane-id', terminal.env.WEZTERM_PANE ?? ''], run)).ok;
    },
  },
};

function cli({env: {WEZTERM_UNIX_SOCKET}}: TerminalProcess, args: string[], runProgram: Run) {
  return runProgram('wezterm', ['cli', '--no-auto-start', ...args], {env: {WEZTERM_UNIX_SOCKET}});
}
