import * as z from 'zod/mini';
import {parseJson} from '../../../core/json.ts';
import {run} from '../../../system/run.ts';
import type {Desktop} from '../desktop.ts';
import {findAppWindows, isAppWindow} from '../linux.ts';
import {wayland} from './wayland.ts';

const clientSchema = z.object({address: z.string().check(z.regex(/^0x[\da-f]+$/)), pid: z.number()});

export const hyprland: Desktop = {
  ...wayland,
  name: 'Hyprland',
  isCurrent: (env) => Boolean(env.HYPRLAND_INSTANCE_SIGNATURE),
  windows: {
    mayHold: isAppWindow,
    async front(cachedRun) {
      const client = parseJson((await cachedRun('hyprctl', ['-j', 'activewindow'])).stdout, clientSchema);
      return client && {id: client.address, pid: client.pid};
    },
    candidates: (terminal, cachedRun) =>
      findAppWindows(terminal, async (pid) => {
        const {stdout} = await cachedRun('hyprctl', ['-j', 'clients']);
        const clients = parseJson(stdout, z.array(clientSchema)) ?? [];
        return clients.filter((client) => client.pid === pid).map(({address}) => address);
      }),
    // With its settings in Lua, it takes only the second form.
    raise: async (id) =>
      (await dispatch('focuswindow', `address:${id}`)) || dispatch(`hl.dsp.focus({window="address:${id}"})`),
  },
};

/** hyprctl exits with 0 even when the command was refused. */
async function dispatch(...command: string[]): Promise<boolean> {
  return (await run('hyprctl', ['dispatch', ...command])).stdout.trim() === 'ok';
}
