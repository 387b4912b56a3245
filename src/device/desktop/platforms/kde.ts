import {run} from '../../../system/run.ts';
import type {Desktop} from '../desktop.ts';
import {findAppWindows, findFrontWindow, isAppWindow, isWaylandDesktop, outputLines} from '../linux.ts';
import {wayland} from './wayland.ts';

const KDOTOOL = {
  program: 'kdotool',
  purpose: 'raising windows, and staying quiet while you watch',
  install: 'cargo install kdotool (it needs Plasma 6)',
};

export const kde: Desktop = {
  ...wayland,
  name: 'KDE on Wayland',
  isCurrent: (env) => isWaylandDesktop('KDE', env),
  tools: [...wayland.tools, KDOTOOL],
  windows: {
    tool: KDOTOOL,
    mayHold: isAppWindow,
    front: (cachedRun) => findFrontWindow('kdotool', cachedRun),
    // Some versions want a pattern even with a pid, and without --all either one would be enough to match.
    candidates: (terminal, cachedRun) =>
      findAppWindows(terminal, async (pid) =>
        outputLines(await cachedRun('kdotool', ['search', '--all', '--pid', String(pid), '.*'])),
      ),
    raise: async (id) => (await run('kdotool', ['windowactivate', id])).ok,
  },
};
