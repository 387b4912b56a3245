import {run} from '../../../system/run.ts';
import {numberIn} from '../../../system/cached-run.ts';
import type {Desktop} from '../desktop.ts';
import {hostWindows, isHostWindow, isWaylandDesktop, linesOf} from '../linux.ts';
import {wayland} from './wayland.ts';

const KDOTOOL = {
  program: 'kdotool',
  purpose: 'raising windows, and staying quiet while you watch',
  install: 'cargo install kdotool',
};

/** KDE Plasma on Wayland. */
export const kde: Desktop = {
  ...wayland,
  name: 'KDE on Wayland',
  isCurrent: (env) => isWaylandDesktop('KDE', env),
  tools: [...wayland.tools, KDOTOOL],
  windows: {
    tool: KDOTOOL,
    mayHold: isHostWindow,
    async front(ask) {
      const [id] = linesOf(await ask('kdotool', ['getactivewindow']));
      return id ? {id, pid: numberIn(await ask('kdotool', ['getwindowpid', id]))} : undefined;
    },
    // Some versions want a pattern even with a pid, and without --all either one would be enough to match.
    candidates: (seat, ask) =>
      hostWindows(seat, async (pid) =>
        linesOf(await ask('kdotool', ['search', '--all', '--pid', String(pid), '.*'])),
      ),
    raise: async (id) => (await run('kdotool', ['windowactivate', id])).ok,
  },
};
