import * as z from 'zod/mini';
import {parseJson} from '../../../core/json.ts';
import {memoizePerProbe} from '../../../system/run.ts';
import type {Desktop} from '../desktop.ts';
import {runKwinScript} from '../kwin.ts';
import {findAppWindows, isAppWindow, isWaylandDesktop} from '../linux.ts';
import {wayland} from './wayland.ts';

const windowsSchema = z.array(z.object({id: z.string(), pid: z.number(), isActive: z.boolean()}));

const LIST_WINDOWS = `return windows
  .filter((each) => each.normalWindow || each.active)
  .map((each) => ({id: String(each.internalId), pid: each.pid, isActive: each.active}));`;

const raiseScript = (
  id: string,
) => `const wanted = windows.find((each) => String(each.internalId) === ${JSON.stringify(id)});
if (!wanted) return false;
wanted.minimized = false;
workspace[ACTIVE] = wanted;
return wanted.active;`;

const askOnce = memoizePerProbe(
  async (script: string) => parseJson(await runKwinScript(script), windowsSchema) ?? [],
);

export const kde: Desktop = {
  ...wayland,
  name: 'KDE on Wayland',
  isCurrent: (env) => isWaylandDesktop('KDE', env),
  windows: {
    mayHold: isAppWindow,
    front: async (cachedRun) => (await askOnce(LIST_WINDOWS, cachedRun)).find(({isActive}) => isActive),
    candidates: (terminal, cachedRun) =>
      findAppWindows(terminal, async (pid) =>
        (await askOnce(LIST_WINDOWS, cachedRun)).filter((each) => each.pid === pid).map(({id}) => id),
      ),
    raise: async (id) => (await runKwinScript(raiseScript(id))) === 'true',
  },
};
