import fs from 'node:fs';
import {vi} from 'vitest';
import {createLocation} from '../../../src/core/terminal-location.ts';
import {readTerminalEnv} from '../../../src/system/process/index.ts';
import {aSession} from '../../support/builders.ts';
import {createTmux} from '../../support/tmux.ts';
import {waitFor, waitForStart} from '../../support/wait.ts';

export const SLEEP = ['sleep', '3600'];

/** The session of a process that runs `sleep` or `cat`, with the variables that it really has. */
export async function sessionOf(pid, fields = {}) {
  await waitFor(() => /^(sleep|cat)$/m.test(fs.readFileSync(`/proc/${pid}/comm`, 'utf8')));
  await waitForStart(pid);
  return aSession({id: `claude-${pid}`, location: createLocation(readTerminalEnv(pid), pid), ...fields});
}

/** Gives this process the variables that a desktop has added to the sandbox. */
export function adoptEnv(sandbox) {
  for (const [name, value] of Object.entries<string>(sandbox.env)) vi.stubEnv(name, value);
}

/** A tmux server, with sessions in its panes and real clients, each on a pseudo-terminal of its own. */
export function createServer(sandbox, name = 'tmux') {
  const server = createTmux(sandbox, name);
  const {tmux, socket} = server;
  const inPane = async (pane, fields = {}) => ({
    ...(await sessionOf(await pane.pid(), fields)),
    pane: pane.id,
  });
  const create = async (...command) =>
    inPane(server.paneOf(await tmux(...command, '-d', '-P', '-F', '#{pane_id}', ...SLEEP)));
  const clients = async () =>
    (await tmux('list-clients', '-F', '#{client_tty} #{session_name} #{pane_id} #{client_flags}')).split(
      '\n',
    );
  const attachWords = (session, flags = []) => [
    'tmux',
    '-u',
    ...flags,
    '-S',
    socket,
    'attach',
    '-t',
    session,
  ];

  /** What the client on that tty shows, as "session pane". */
  const shownOn = async (tty) =>
    (await clients())
      .find((line) => line.startsWith(`${tty} `))
      ?.split(' ')
      .slice(1, 3)
      .join(' ');

  /** Attaches a terminal. `output()` is every byte that it was sent. */
  async function attach(session, env = {}, flags = []) {
    const before = await clients();
    const script = sandbox.write(
      `attach-${name}-${session}`,
      `#!/bin/sh\nexec ${attachWords(session, flags).join(' ')}\n`,
      0o755,
    );
    const child = sandbox.run('socat', ['-', `EXEC:${script},pty,setsid,ctty,stderr`], {
      env,
      stdin: 'pipe',
      buffer: false,
    });
    let output = '';
    child.stdout.setEncoding('utf8').on('data', (text) => (output += text));
    const ttyOf = (line) => line.split(' ')[0];
    const tty = await waitFor(async () =>
      (await clients()).map(ttyOf).find((each) => each && !before.map(ttyOf).includes(each)),
    );
    const isFocused = async () =>
      (await clients()).some((line) => line.startsWith(`${tty} `) && line.includes('focused'));
    return {
      tty,
      shows: () => shownOn(tty),
      output: () => output,
      type: (text) => child.stdin.write(text),
      async setFocus(focused) {
        child.stdin.write(focused ? '\u001B[I' : '\u001B[O');
        await waitFor(async () => (await isFocused()) === focused);
      },
    };
  }

  return {
    ...server,
    attach,
    attachWords,
    shownOn,
    newSession: async (session, fields = {}) => inPane(await server.open(SLEEP, {session}), fields),
    newWindow: (session) => create('new-window', '-t', `${session}:`),
    split: ({pane}) => create('split-window', '-t', pane),
    /** From now on, this process asks for jumps from a popup on that client. */
    askFrom({tty}) {
      vi.stubEnv('TMUX', `${socket},1,0`);
      vi.stubEnv('BELLBOARD_TMUX_CLIENT', tty);
    },
  };
}
