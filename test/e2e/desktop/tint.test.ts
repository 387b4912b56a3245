import fs from 'node:fs';
import path from 'node:path';
import {expect, onTestFinished, test} from 'vitest';
import {restoreTints} from '../../../src/device/terminal/tint/tints.ts';
import {startTint} from '../../../src/device/terminal/tint/service.ts';
import {aBoard} from '../../support/builders.ts';
import {fakeClaude} from '../../support/fake-claude.ts';
import {ROOT} from '../../support/sandbox.ts';
import {enterSandbox} from '../../support/scratch.ts';
import {waitFor} from '../../support/wait.ts';
import {createServer, sessionOf} from './support.ts';

const PATIENTLY = {timeout: 30_000};
const RED = {pane: 'bg=#3b1b1c', tab: 'bg=#e5484d,fg=#000000'};
const PLAIN = {pane: '', tab: ''};

const stylesOf = (server, pane) => async () => ({
  pane: await server.tmux('show', '-pqv', '-t', pane, 'window-style'),
  tab: await server.tmux('show', '-wqv', '-t', pane, 'window-status-style'),
});

function startService() {
  const service = startTint({notify() {}});
  onTestFinished(() => service.stop());
  return (sessions, tint = {}) =>
    service.update(aBoard({sessions, settings: {tint: {enabled: true, ...tint}}}));
}

test("a pane takes its state's colour, a window its most urgent pane's, and the user's own styles come back", async () => {
  const sandbox = enterSandbox();
  const server = createServer(sandbox);
  const first = await server.newSession('work');
  const second = await server.split(first);
  const own = {pane: 'bg=blue', tab: 'fg=yellow,bold'};
  await server.tmux(
    'set',
    '-p',
    '-t',
    first.pane,
    'window-style',
    own.pane,
    ';',
    'set',
    '-w',
    '-t',
    first.pane,
    'window-status-style',
    own.tab,
  );
  const show = startService();
  const done = {...second, state: 'done', sinceMs: Date.now()};

  show([{...first, state: 'approval'}, done]);
  await expect.poll(stylesOf(server, first.pane), PATIENTLY).toEqual(RED);
  await expect.poll(stylesOf(server, second.pane), PATIENTLY).toEqual({...RED, pane: 'bg=#1b2e1e'});

  fs.rmSync(sandbox.state, {recursive: true});
  show([{...first, state: 'question'}], {theme: 'light', colors: {question: '#0000ff'}});
  await expect
    .poll(stylesOf(server, first.pane), PATIENTLY)
    .toEqual({pane: 'bg=#ccccff', tab: 'bg=#0000ff,fg=#000000'});

  show([{...first, state: 'question'}], {enabled: false});
  await expect.poll(stylesOf(server, first.pane), PATIENTLY).toEqual(own);
  expect((await stylesOf(server, second.pane)()).pane).toBe('');
});

test('a finished turn fades by itself, and uninstalling restores what is left', async () => {
  const server = createServer(enterSandbox());
  const [waiting, done] = [await server.newSession('a'), await server.newSession('b')];
  const show = startService();
  const sessions = (ageMs) => [
    {...waiting, state: 'approval'},
    {...done, state: 'done', sinceMs: Date.now() - ageMs},
  ];
  show(sessions(0));
  await waitFor(async () => (await stylesOf(server, done.pane)()).tab);

  show(sessions(10 * 60_000 - 200));
  await expect.poll(stylesOf(server, done.pane), PATIENTLY).toEqual(PLAIN);
  expect(await stylesOf(server, waiting.pane)()).toEqual(RED);

  await restoreTints();
  expect(await stylesOf(server, waiting.pane)()).toEqual(PLAIN);
});

test('an error loses its colour once it was seen', async () => {
  const server = createServer(enterSandbox());
  const session = {...(await server.newSession('a')), state: 'error'};
  const show = startService();
  show([{...session, unseen: true}]);
  await waitFor(async () => (await stylesOf(server, session.pane)()).tab);
  show([{...session, unseen: false}]);
  await expect.poll(stylesOf(server, session.pane), PATIENTLY).toEqual(PLAIN);
});

test('tint and segment are restored after kill -9 of the agent, and of the sidecar', async () => {
  const sandbox = enterSandbox();
  const server = createServer(sandbox);
  sandbox.configure({tint: {enabled: true}});
  const startSidecar = () => sandbox.run(process.execPath, [path.join(ROOT, 'dist/sidecar.cjs')]);
  const option = (name) => server.tmux('show', '-gqv', name);
  async function startAgent() {
    const pane = await server.open(['sh', '-c', 'sleep 3600 & echo "agent $!."; wait; exec cat']);
    const pid = Number(/agent (\d+)/.exec(await pane.waitForText(/agent \d+\./))![1]);
    await sessionOf(pid);
    fakeClaude(sandbox, {pid}).setStatus('waiting', {waitingFor: 'permission prompt'});
    return {pid, styles: stylesOf(server, pane.id)};
  }
  const [first, second] = [await startAgent(), await startAgent()];
  const crashing = startSidecar();
  for (const {styles} of [first, second]) await expect.poll(styles, PATIENTLY).toEqual(RED);
  await expect.poll(() => option('@bellboard'), PATIENTLY).toContain('2 need you');

  process.kill(first.pid, 'SIGKILL');
  await expect.poll(first.styles, PATIENTLY).toEqual(PLAIN);

  crashing.kill('SIGKILL');
  await crashing;
  process.kill(second.pid, 'SIGKILL');
  expect(await second.styles()).toEqual(RED);
  const next = startSidecar();
  await expect.poll(second.styles, PATIENTLY).toEqual(PLAIN);
  await expect.poll(() => option('@bellboard'), PATIENTLY).toBe('');

  expect(await option('@bellboard_popup_height')).toMatch(/^\d+$/);
  next.kill();
  await next;
  expect(await option('@bellboard_popup_height')).toBe('');
});
