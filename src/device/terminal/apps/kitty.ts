import * as z from 'zod/mini';
import {parseJson} from '../../../core/json.ts';
import {run} from '../../../system/run.ts';
import {backgroundCoats, type Coat} from '../tint/targets.ts';
import {osc99} from '../notifications.ts';
import type {TerminalProcess} from '../process.ts';
import type {TerminalApp} from '../terminal.ts';

// kitty calls a pane a window.
const pane = z.object({id: z.number(), is_focused: z.boolean()});
const tab = z.object({is_focused: z.boolean(), windows: z.array(pane)});
const listing = z.array(z.object({is_focused: z.boolean(), tabs: z.array(tab)}));

/** kitty. Its tabs need remote control over a socket. */
export const kitty: TerminalApp = {
  name: 'kitty',
  matches: (env) => env.TERM === 'xterm-kitty',
  notification: osc99,
  coats: (seat) => [...backgroundCoats(seat), ...tabCoats(seat)],
  tabs: {
    raises: true,
    provesFocus: true,
    remedy: 'Set allow_remote_control and listen_on in kitty.conf.',
    async isSelected(seat, ask) {
      const remote = remoteOf(seat);
      const windows = remote && parseJson((await ask('kitty', [...remote.args, 'ls'])).stdout, listing);
      if (!windows) return null;
      const focused = <T extends {is_focused: boolean}>(items: T[] = []) =>
        items.find((item) => item.is_focused);
      return focused(focused(focused(windows)?.tabs)?.windows)?.id === remote.id;
    },
    async select(seat) {
      const remote = remoteOf(seat);
      if (!remote) return false;
      return (await run('kitty', [...remote.args, 'focus-window', '--match', `id:${remote.id}`])).ok;
    },
  },
};

function remoteOf({env}: TerminalProcess): {args: string[]; id: number} | undefined {
  const id = Number(env.KITTY_WINDOW_ID);
  return env.KITTY_LISTEN_ON && id > 0 ? {args: ['@', '--to', env.KITTY_LISTEN_ON], id} : undefined;
}

function tabCoats(seat: TerminalProcess): Coat[] {
  const remote = remoteOf(seat);
  if (!remote) return [];
  const stroke = (background: string, text: string) => {
    const colors = ['active', 'inactive'].flatMap((tab) => [`${tab}_bg=${background}`, `${tab}_fg=${text}`]);
    return {
      program: 'kitty',
      args: [...remote.args, 'set-tab-color', '--match', `window_id:${remote.id}`, ...colors],
    };
  };
  return [
    {
      key: `${seat.tty} tab`,
      paint: ({full}) => stroke(full, '#000000'),
      original: async () => stroke('NONE', 'NONE'),
    },
  ];
}
