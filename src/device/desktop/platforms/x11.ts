import {parseNumber, run, type RunResult} from '../../../system/run.ts';
import type {TerminalProcess} from '../../terminal/process.ts';
import type {Desktop, DesktopWindow} from '../desktop.ts';
import {findAppWindows, isAppWindow, linuxDesktop, packaged} from '../linux.ts';

const XDOTOOL = packaged('xdotool', 'raising windows, and staying quiet while you watch');

/** Any desktop or window manager on X11. */
export const x11: Desktop = {
  ...linuxDesktop(packaged('xprintidle', 'noticing that you are away'), XDOTOOL),
  name: 'X11',
  isCurrent: (env) => Boolean(env.DISPLAY),
  idleMs: async (cachedRun) => parseNumber(await cachedRun('xprintidle', [])),
  windows: {
    tool: XDOTOOL,
    mayHold,
    async front(cachedRun) {
      const [id] = outputLines(await cachedRun('xdotool', ['getactivewindow']));
      return id ? {id, pid: parseNumber(await cachedRun('xdotool', ['getwindowpid', id]))} : undefined;
    },
    async ownWindow(terminal, cachedRun) {
      const id = terminal.env.WINDOWID;
      if (!id || !/^[1-9]\d*$/.test(id)) return undefined;
      // A terminal that does not set the variable passes on that of the terminal that started it.
      const pid = parseNumber(await cachedRun('xdotool', ['getwindowpid', id]));
      return mayHold({id, pid}, terminal) ? id : undefined;
    },
    candidates: (terminal, cachedRun) =>
      findAppWindows(terminal, async (pid) => {
        const search = async (...filter: string[]) =>
          outputLines(await cachedRun('xdotool', ['search', '--all', ...filter, '--pid', String(pid)]));
        // Toolkits own hidden helper windows, but a window on another workspace is not visible either.
        const visible = await search('--onlyvisible');
        return visible.length > 0 ? visible : (await search()).slice(-1);
      }),
    raise: async (id) => (await run('xdotool', ['windowactivate', '--sync', id])).ok,
  },
};

function mayHold(window: DesktopWindow, terminal: TerminalProcess): boolean {
  const canTell = window.pid !== null && terminal.ancestors.length > 0;
  return canTell ? isAppWindow(window, terminal) : window.id === terminal.env.WINDOWID;
}

/** The lines that a program printed; none when it failed. */
function outputLines({ok, stdout}: RunResult): string[] {
  return ok ? stdout.split('\n').filter(Boolean) : [];
}
