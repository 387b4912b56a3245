import {expect, test} from 'vitest';
import {shellQuote} from '../../src/core/text.ts';
import {jumpTo} from '../../src/device/jump.ts';
import {standIn} from '../device/desktop/support.ts';
import {adoptEnv, sessionOf, SLEEP} from '../e2e/desktop/support.ts';
import {announced, startServer, startX11} from '../e2e/support/x11.ts';
import {ROOT} from '../support/sandbox.ts';
import {enterSandbox} from '../support/scratch.ts';
import {waitFor} from '../support/wait.ts';
import {terminalNameOf, watchedOf} from './support.ts';

const ADDRESS = '127.0.0.1:8080';

test('code-server is an editor, and a jump does not open VS Code in its place', async () => {
  const sandbox = enterSandbox();
  await startX11(sandbox);
  adoptEnv(sandbox);
  const {words, pid} = announced(sandbox, SLEEP);
  // code-server also runs the shell without a terminal, to read its variables.
  const script = `#!/bin/sh\n[ -t 0 ] || exec sh "$@"\nexec ${words.map(shellQuote).join(' ')}\n`;
  const SHELL = sandbox.write('shell', script, 0o755);
  sandbox.write('.local/share/code-server/User/settings.json', {'workbench.startupEditor': 'terminal'});
  const bin = `${ROOT}/.cache/code-server/bin`;
  const options = `--auth none --bind-addr ${ADDRESS} --disable-telemetry --disable-update-check --disable-workspace-trust`;
  const env = {SHELL, PATH: `${bin}:${sandbox.env.PATH}`};
  startServer(sandbox, `${bin}/code-server`, options.split(' '), {env, stdio: 'ignore'});
  await waitFor(() => fetch(`http://${ADDRESS}/healthz`).catch(() => false));
  // The network namespace has made us root, and Chromium runs as root only without its sandbox.
  const browser =
    '--headless --no-sandbox --disable-gpu --disable-background-networking --remote-debugging-port=0';
  startServer(sandbox, 'chromium', [...browser.split(' '), `http://${ADDRESS}`], {stdio: 'ignore'});
  const session = await sessionOf(await pid(150_000));

  const code = standIn(sandbox, 'code');
  expect(await terminalNameOf(session)).toBe('the editor');
  expect(await watchedOf(session)).toEqual([]);
  expect((await jumpTo(session)).reached).toBe('none');
  expect(code.calls()).toEqual([]);
});
