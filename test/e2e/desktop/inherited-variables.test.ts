import fs from 'node:fs';
import {expect, test} from 'vitest';
import {jumpTo} from '../../../src/device/jump.ts';
import {findTerminalApp} from '../../../src/device/terminal/apps/registry.ts';
import {inspectTerminal} from '../../../src/device/terminal/process.ts';
import {findTintTargets} from '../../../src/device/terminal/tint/tints.ts';
import {createCachedRun} from '../../../src/system/run.ts';
import {enterSandbox} from '../../support/scratch.ts';
import {announced, startX11} from '../support/x11.ts';
import {adoptEnv, createServer, sessionOf, SLEEP} from './support.ts';

test('a terminal is not mistaken for its original, or for the terminal or pane that started it', async () => {
  const sandbox = enterSandbox();
  await startX11(sandbox);
  adoptEnv(sandbox);
  const server = createServer(sandbox);
  const nameOf = async ({location}) =>
    findTerminalApp(await inspectTerminal(location, createCachedRun()))?.name;
  async function openFromPane(terminal, env = {}) {
    const {words, pid} = announced(sandbox, SLEEP);
    await server.open([...terminal, ...words], {env});
    return sessionOf(await pid());
  }

  // A copy under another name stands for a fork, which sets the same variables.
  fs.copyFileSync('/usr/bin/xterm', `${sandbox.bin}/fork`);
  const inFork = await openFromPane(['fork', '-e']);
  await server.attach('s1');
  expect(await nameOf(inFork)).toBeUndefined();
  expect(await findTintTargets(inFork.location, createCachedRun())).toEqual([]);
  await expect.poll(async () => (await jumpTo(inFork)).reached, {timeout: 30_000}).toBe('window');

  // A wrapper gives the session another pseudo-terminal, and is still inside xterm.
  const wrapper = sandbox.write('wrapper', '#!/bin/bash\nexec script -qc "${*@Q}" /dev/null\n', 0o755);
  const inherited = {TERM_PROGRAM: 'vscode', VTE_VERSION: '7600', WT_SESSION: 'guid'};
  expect(await nameOf(await openFromPane(['xterm', '-e', wrapper], inherited))).toBe('xterm');
});
