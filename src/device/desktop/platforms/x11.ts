import {run} from '../../../system/run.ts';
import {numberIn} from '../../../system/cached-run.ts';
import type {TerminalProcess} from '../../terminal/process.ts';
import type {Desktop, DesktopWindow} from '../desktop.ts';
import {hostWindows, isHostWindow, linesOf, linuxDesktop, packaged} from '../linux.ts';

const XDOTOOL = packaged('xdotool', 'raising windows, and staying quiet while you watch');

/** Any desktop or window manager on X11. */
export const x11: Desktop = {
  ...linuxDesktop(packaged('xprintidle', 'noticing that you are away'), XDOTOOL),
  name: 'X11',
  isCurrent: (env) => Boolean(env.DISPLAY),
  idleMs: async (ask) => numberIn(await ask('xprintidle', [])),
  windows: {
    tool: XDOTOOL,
    mayHold,
    async front(ask) {
      const [id] = linesOf(await ask('xdotool', ['getactivewindow']));
      return id ? {id, pid: numberIn(await ask('xdotool', ['getwindowpid', id]))} : undefined;
    },
    async ownWindow(seat, ask) {
      const id = seat.env.WINDOWID;
      if (!id || !/^[1-9]\d*$/.test(id)) return undefined;
      // A terminal that does not set the variable passes on that of the terminal that started it.
      return mayHold({id, pid: numberIn(await ask('xdotool', ['getwindowpid', id]))}, seat) ? id : undefined;
    },
    candidates: (seat, ask) =>
      hostWindows(seat, async (pid) => {
        const search = async (...filter: string[]) =>
          linesOf(await ask('xdotool', ['search', '--all', ...filter, '--pid', String(pid)]));
        // Toolkits own hidden helper windows, but a window on another workspace is not visible either.
        const visible = await search('--onlyvisible');
        return visible.length > 0 ? visible : (await search()).slice(-1);
      }),
    raise: async (id) => (await run('xdotool', ['windowactivate', '--sync', id])).ok,
  },
};

function mayHold(window: DesktopWindow, seat: TerminalProcess): boolean {
  const canTell = window.pid !== null && seat.lineage.length > 0;
  return canTell ? isHostWindow(window, seat) : window.id === seat.env.WINDOWID;
}
