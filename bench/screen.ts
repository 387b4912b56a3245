import readline from 'node:readline';
import {shellQuote} from '../src/core/text.ts';
import {fakeClaude} from '../test/support/fake-claude.ts';
import {createTmux} from '../test/support/tmux.ts';

const DEADLINE_MS = 30_000;

/** That many stand-in sessions, each in the middle of a turn. */
export function startSessions(sandbox, count) {
  return Array.from({length: count}, (_, index) => {
    const session = fakeClaude(sandbox, {project: `project-${index}`});
    session.setStatus('busy', {statusUpdatedAt: Date.now() - 3_600_000});
    return session;
  });
}

/** Terminals that tell when text arrives. They go through tmux's control mode, so that timing starts no process. */
export async function createScreens(sandbox) {
  const tmux = createTmux(sandbox, 'screens');
  await tmux.open(['sleep', '3600'], {width: 100, height: 30});
  const client = sandbox.run('tmux', ['-u', '-S', tmux.socket, '-C', 'attach'], {buffer: false});
  const send = (...words) => client.stdin.write(`${words.map(shellQuote).join(' ')}\n`);
  const listeners = new Set<(line: string) => void>();
  readline
    .createInterface(client.stdout)
    .on('line', (line) => listeners.forEach((listener) => listener(line)));

  /** Resolves to the time at which any window next prints that text. */
  function printed(text): Promise<number> {
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => reject(new Error(`"${text}" never appeared.`)), DEADLINE_MS);
      let output = '';
      listeners.add(function listener(line) {
        output += /^%output \S+ (.*)/s.exec(line)?.[1] ?? '';
        if (!output.includes(text)) return;
        clearTimeout(timer);
        listeners.delete(listener);
        resolve(performance.now());
      });
    });
  }

  return {
    printed,
    /** Opens a window, which takes the keys from then on. */
    open(command, env = {}) {
      const variables = Object.entries(env).flatMap(([name, value]) => ['-e', `${name}=${String(value)}`]);
      send('new-window', '-c', sandbox.home, ...variables, ...command);
    },
    press: (key) => send('send-keys', key),
    close: () => tmux.tmux('kill-window'),
    text: () => tmux.tmux('capture-pane', '-p'),
    /** The time from `act` until that text is printed. */
    async time(act, text): Promise<number> {
      const [shown, startMs] = [printed(text), performance.now()];
      act();
      return (await shown) - startMs;
    },
  };
}
