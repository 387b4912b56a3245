import * as z from 'zod/mini';
import {parseJson} from '../../../core/json.ts';
import {type Run, run} from '../../../system/run.ts';
import type {Desktop} from '../desktop.ts';
import {findAppWindows, isAppWindow} from '../linux.ts';
import {wayland} from './wayland.ts';

const nodeSchema = z.object({
  id: z.number(),
  focused: z.boolean(),
  pid: z.optional(z.number()),
  get nodes() {
    return z.optional(z.array(nodeSchema));
  },
  get floating_nodes() {
    return z.optional(z.array(nodeSchema));
  },
});

type SwayNode = z.infer<typeof nodeSchema>;

export const sway: Desktop = {
  ...wayland,
  name: 'sway',
  isCurrent: (env) => Boolean(env.SWAYSOCK),
  windows: {
    mayHold: isAppWindow,
    front: async (cachedRun) => (await listNodes(cachedRun)).find(({focused}) => focused),
    candidates: (terminal, cachedRun) =>
      findAppWindows(terminal, async (pid) =>
        (await listNodes(cachedRun)).filter((node) => node.pid === pid).map(({id}) => id),
      ),
    raise: async (id) => (await run('swaymsg', [`[con_id=${Number(id)}] focus`])).ok,
  },
};

async function listNodes(cachedRun: Run) {
  const flatten = (node: SwayNode): SwayNode[] => [
    node,
    ...[...(node.nodes ?? []), ...(node.floating_nodes ?? [])].flatMap(flatten),
  ];
  const tree = parseJson((await cachedRun('swaymsg', ['-t', 'get_tree'])).stdout, nodeSchema);
  return (tree ? flatten(tree) : []).map(({id, pid = null, focused}) => ({id: String(id), pid, focused}));
}
