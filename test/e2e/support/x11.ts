import fs from 'node:fs';
import path from 'node:path';
import {createInterface} from 'node:readline';
import {waitFor} from '../../support/wait.ts';

const DUNST_SETTINGS = `[global]
markup = full
format = "%s\\n%b"
stack_duplicates = false
notification_limit = 0
[urgency_normal]
timeout = 0
`;

async function firstLineOf(child) {
  for await (const line of createInterface({input: child.stdout})) return line;
  throw new Error(`It printed nothing: ${(await child).stderr}`);
}

/** Runs a server until the sandbox goes. It gets to remove its sockets and locks. */
export function startServer(sandbox, program, args: string[] = [], options = {}) {
  const child = sandbox.run(program, args, options);
  sandbox.onDispose(async () => {
    child.kill();
    await Promise.race([new Promise((resolve) => child.once('exit', resolve)), child]);
  });
  return child;
}

/** A session bus of the sandbox's own, which starts no service by itself. */
export async function startBus(sandbox) {
  const policy =
    '<policy context="default"><allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy>';
  const listen = `<listen>unix:path=${sandbox.root}/bus</listen>`;
  const settings = sandbox.write('bus.conf', `<busconfig><type>session</type>${listen}${policy}</busconfig>`);
  const bus = startServer(sandbox, 'dbus-daemon', [
    `--config-file=${settings}`,
    '--nofork',
    '--print-address',
  ]);
  sandbox.env.DBUS_SESSION_BUS_ADDRESS = await firstLineOf(bus);
}

/** Keeps the lock of this machine's real screen from the probes. */
export function hideRealLock(sandbox) {
  for (const program of ['loginctl', 'pgrep'])
    sandbox.write(path.join(sandbox.bin, program), '#!/bin/sh\nexit 1\n', 0o755);
}

/** Words that run `command` once its pid is in a file; `pid()` waits for that. */
export function announced(sandbox, command) {
  const file = path.join(fs.mkdtempSync(path.join(sandbox.root, 'pid-')), 'pid');
  return {
    words: ['sh', '-c', 'echo $$ > "$0"; exec "$@"', file, ...command],
    pid: (timeoutMs?) =>
      waitFor(() => fs.existsSync(file) && Number(fs.readFileSync(file, 'utf8')), undefined, timeoutMs),
  };
}

/**
 * A desktop of the sandbox's own: Xvfb, a private bus, openbox and dunst. It adds DISPLAY and the bus to
 * `sandbox.env`, so start it before the tmux servers, hooks and sidecar that should see it.
 */
export async function startX11(sandbox) {
  async function call(program, ...args) {
    const {failed, stdout, stderr} = await sandbox.run(program, args.map(String));
    if (failed) throw new Error(`${program} ${args.join(' ')}: ${stderr}`);
    return stdout;
  }
  const succeeds = async (program, ...args) => !(await sandbox.run(program, args)).failed;

  // Only the abstract socket, which the network namespace keeps apart from every other X server's.
  const server = startServer(
    sandbox,
    'Xvfb',
    '-displayfd 1 -nolisten tcp -nolisten unix -noreset -screen 0 1280x800x24'.split(' '),
  );
  sandbox.env.DISPLAY = `:${await firstLineOf(server)}`;
  await startBus(sandbox);
  hideRealLock(sandbox);
  const ready = path.join(sandbox.root, 'openbox-ready');
  startServer(sandbox, 'openbox', ['--sm-disable', '--startup', `touch ${ready}`]);
  const dunst = startServer(sandbox, 'dunst', ['-config', sandbox.write('dunstrc', DUNST_SETTINGS)]);
  await waitFor(async () => fs.existsSync(ready) && succeeds('dunstctl', 'count'));

  const front = async () => (await sandbox.run('xdotool', ['getactivewindow'])).stdout;
  const count = async () => Number(await call('dunstctl', 'count', 'displayed'));
  return {
    dunst,
    /** The id of the window in front. */
    front,
    /** Presses keys in the window in front, by xdotool's names. It resets the idle time. */
    press: (...keys) => call('xdotool', 'key', ...keys),
    /** Opens an xterm, and waits until it is in front. `pid` is that of the command. */
    async xterm(command = ['sleep', '3600']) {
      const {words, pid: pidOf} = announced(sandbox, command);
      sandbox.run('xterm', ['-bg', 'black', '-fg', 'white', '-geometry', '80x24', '-e', ...words], {
        stdio: 'ignore',
      });
      const pid = await pidOf();
      const environ = () => fs.readFileSync(`/proc/${pid}/environ`, 'utf8');
      const id = await waitFor(() => /WINDOWID=(\d+)/.exec(environ())?.[1]);
      const activate = () =>
        waitFor(async () => (await succeeds('xdotool', 'windowactivate', id)) && (await front()) === id);
      await activate();
      const env = {WINDOWID: id, TERM: 'xterm', XTERM_VERSION: 'XTerm'};
      /** Its background as `#rrggbb`. It must be in front. */
      async function color() {
        const pixel = await call('import', '-window', id, '-crop', '1x1+300+200', '-depth', '8', 'txt:-');
        return /#[\dA-F]{6}/.exec(pixel.split('\n')[1])?.[0].toLowerCase();
      }
      return {id, pid, env, activate, color};
    },
    banners: {
      /** How many are on the screen. */
      count,
      waitForCount: (wanted) =>
        waitFor(
          async () => (await count()) === wanted,
          async () => `${await count()} banners`,
        ),
      /** Clicks the top one. */
      click: () => call('dunstctl', 'action', '0'),
      /** Dismisses all, and gives every banner closed so far, the newest first. `body` is markup, as dunst got it. */
      async dismiss() {
        await call('dunstctl', 'close-all');
        const [history] = JSON.parse(await call('dunstctl', 'history')).data;
        return history.map(({summary, body, message}) => ({
          title: summary.data,
          body: body.data,
          markup: message.data,
        }));
      },
    },
  };
}
