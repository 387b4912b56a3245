import * as z from 'zod/mini';
import {parseJson} from '../../../core/json.ts';
import {type Run, run} from '../../../system/run.ts';
import type {Desktop, DesktopWindow} from '../desktop.ts';
import {hostWindows, isHostWindow} from '../linux.ts';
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

type Node = z.infer<typeof nodeSchema>;

/** sway. */
export const sway: Desktop = {
  ...wayland,
  name: 'sway',
  isCurrent: (env) => Boolean(env.SWAYSOCK),
  windows: {
    mayHold: isHostWindow,
    front: async (ask) => (await listNodes(ask)).find(({focused}) => focused),
    candidates: (seat, ask) =>
      hostWindows(seat, async (pid) =>
        (await listNodes(ask)).filter((node) => node.pid === pid).map(({id}) => id),
      ),
    raise: async (id) => (await run('swaymsg', [`[con_id=${Number(id)}] focus`])).ok,
  },
};

async function listNodes(ask: Run): Promise<(DesktopWindow & {focused: boolean})[]> {
  const flatten = (node: Node): Node[] => [
    node,
    ...[...(node.nodes ?? []), ...(node.floating_nodes ?? [])].flatMap(flatten),
  ];
  const tree = parseJson((await ask('swaymsg', ['-t', 'get_tree'])).stdout, nodeSchema);
  return (tree ? flatten(tree) : []).map(({id, pid = null, focused}) => ({id: String(id), pid, focused}));
}
