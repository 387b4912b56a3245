import * as z from 'zod/mini';
import {parseJson} from '../../../core/json.ts';
import {run} from '../../../system/run.ts';
import {backgroundTargets, type TintTarget} from '../tint/targets.ts';
import {osc99} from './notifications.ts';
import type {TerminalProcess} from '../process.ts';
import type {TerminalApp} from './app.ts';

// kitty calls a pane a window.
const pane = z.object({id: z.number(), is_focused: z.boolean()});
const tab = z.object({is_focused: z.boolean(), windows: z.array(pane)});
const listing = z.array(z.object({is_focused: z.boolean(), tabs: z.array(tab)}));

/** kitty. Its tabs need remote control over a socket. */
export const kitty: TerminalApp = {
  name: 'kitty',
  bundleId: 'net.kovidgoyal.kitty',
  file: /^kitty$/,
  matches: (env) => env.TERM === 'xterm-kitty',
  notification: osc99,
  tintTargets: (terminal) => [...backgroundTargets(terminal), ...tabTargets(terminal)],
  tabs: {
    raises: true,
    provesFocus: true,
    remedy: 'Set allow_remote_control and listen_on in kitty.conf.',
    async isSelected(terminal, cachedRun) {
      const remote = findRemoteControl(terminal);
      const windows = remote && parseJson((await cachedRun('kitty', [...remote.args, 'ls'])).stdout, listing);
      if (!windows) return null;
      const focused = <T extends {is_focused: boolean}>(items: T[] = []) =>
        items.find((item) => item.is_focused);
      return focused(focused(focused(windows)?.tabs)?.windows)?.id === remote.id;
    },
    async select(terminal) {
      const remote = findRemoteControl(terminal);
      if (!remote) return false;
      return (await run('kitty', [...remote.args, 'focus-window', '--match', `id:${remote.id}`])).ok;
    },
  },
};

function findRemoteControl({env}: TerminalProcess): {args: string[]; id: number} | undefined {
  const id = Number(env.KITTY_WINDOW_ID);
  return env.KITTY_LISTEN_ON && id > 0 ? {args: ['@', '--to', env.KITTY_LISTEN_ON], id} : undefined;
}

function tabTargets(terminal: TerminalProcess): TintTarget[] {
  const remote = findRemoteControl(terminal);
  if (!remote) return [];
  const command = (fill: string, text: string) => {
    const colors = ['active', 'inactive'].flatMap((state) => [`${state}_bg=${fill}`, `${state}_fg=${text}`]);
    const args = [...remote.args, 'set-tab-color', '--match', `window_id:${remote.id}`, ...colors];
    return {program: 'kitty', args};
  };
  return [
    {
      key: `${terminal.tty} tab`,
      paint: ({full}) => command(full, '#000000'),
      original: async () => command('NONE', 'NONE'),
    },
  ];
}
