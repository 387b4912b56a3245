import * as z from 'zod/mini';
import {parseJson} from '../../../core/json.ts';
import {type Run, run} from '../../../system/run.ts';
import {backgroundCoats} from '../tint/targets.ts';
import {osc777} from '../notifications.ts';
import type {TerminalProcess} from '../process.ts';
import type {TerminalApp} from '../terminal.ts';

const clients = z.array(z.object({focused_pane_id: z.nullish(z.number())}));

/** WezTerm, through its `cli`, which selects a pane but raises no window. */
export const wezterm: TerminalApp = {
  name: 'WezTerm',
  matches: (env) => env.TERM_PROGRAM === 'WezTerm',
  notification: osc777,
  coats: backgroundCoats,
  tabs: {
    raises: false,
    remedy: 'Put wezterm on the PATH.',
    async isSelected(seat, ask) {
      const found = parseJson((await cli(seat, ['list-clients', '--format', 'json'], ask)).stdout, clients);
      return found?.some((client) => String(client.focused_pane_id) === seat.env.WEZTERM_PANE) ?? null;
    },
    async select(seat) {
      return (await cli(seat, ['activate-pane', '--pane-id', seat.env.WEZTERM_PANE ?? ''], run)).ok;
    },
  },
};

function cli({env: {WEZTERM_UNIX_SOCKET}}: TerminalProcess, args: string[], ask: Run) {
  return ask('wezterm', ['cli', '--no-auto-start', ...args], {env: {WEZTERM_UNIX_SOCKET}});
}
