import path from 'node:path';
import {waitFor} from './wait.ts';

/** A tmux server of the sandbox's own. It starts with the first `open`. */
export function createTmux(sandbox, name = 'tmux') {
  const socket = path.join(sandbox.root, `${name}.sock`);
  const call = (...args) => sandbox.run('tmux', ['-u', '-S', socket, '-f', '/dev/null', ...args.map(String)]);
  sandbox.onDispose(() => call('kill-server'));
  let sessions = 0;

  async function tmux(...args) {
    const {failed, stdout, stderr} = await call(...args);
    if (failed) throw new Error(`tmux ${args.join(' ')}: ${stderr}`);
    return stdout;
  }

  function paneOf(id) {
    const screen = ({colors = false} = {}) => tmux('capture-pane', colors ? '-pe' : '-p', '-t', id);
    const shows = (text, wanted) => (typeof wanted === 'string' ? text.includes(wanted) : wanted.test(text));
    return {
      id,
      screen,
      /** Presses keys by their tmux names, such as `Enter` or `C-z`. */
      press: (...keys) => tmux('send-keys', '-t', id, ...keys),
      type: (text) => tmux('send-keys', '-t', id, '-l', '--', text),
      resize: (width, height) => tmux('resize-window', '-t', id, '-x', width, '-y', height),
      pid: async () => Number(await tmux('display', '-p', '-t', id, '#{pane_pid}')),
      /** Matches a row's `terminal`: this pane's window, or its id until the sidecar has looked the window up. */
      terminalName: async () =>
        new RegExp(`^tmux (${id}$|${await tmux('display', '-p', '-t', id, '#S:#I')} )`),
      /** Waits until the screen shows that text or pattern, and returns the screen. */
      waitForText: (wanted) =>
        waitFor(
          async () => {
            const text = await screen();
            return shows(text, wanted) && text;
          },
          async () => `Wanted ${wanted} in:\n${await screen()}`,
        ),
      waitForNoText: (unwanted, timeoutMs?) =>
        waitFor(async () => !shows(await screen(), unwanted), screen, timeoutMs),
    };
  }

  /** Runs a command (an array of words) in a new tmux session, and gives its pane. */
  async function open(
    command,
    {width = 100, height = 30, cwd = sandbox.home, env = {}, session = `s${++sessions}`} = {},
  ) {
    const variables = Object.entries(env).map(([key, value]) => `${key}=${String(value)}`);
    const size = ['-x', width, '-y', height];
    return paneOf(
      await tmux(
        'new-session',
        '-d',
        '-s',
        session,
        ...size,
        '-c',
        cwd,
        '-P',
        '-F',
        '#{pane_id}',
        'env',
        ...variables,
        ...command,
      ),
    );
  }

  return {socket, tmux, open, paneOf};
}
