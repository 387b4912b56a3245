import fs from 'node:fs';
import path from 'node:path';
import {afterAll, beforeAll, expect, test} from 'vitest';
import {pressAfterReading} from '../../support/board.ts';
import {waitFor} from '../../support/wait.ts';
import {prepareClaude} from '../support/claude.ts';
import {codexBinary} from '../support/codex.ts';
import {addFile, command, say} from '../support/responses-api.ts';
import {openDesk} from './desk.ts';

let desk, first, second, alone;
const notes = async () => (await desk.sandbox.status()).notes.map(({text}) => text).join('\n');

beforeAll(async () => {
  desk = await openDesk({sidecar: false});
});
afterAll(() => desk.sandbox.dispose());

test('sessions that ran before setup are listed, with no hook and no sidecar', async () => {
  first = await desk.codex.start(desk.tmux);
  alone = await desk.codex.start(desk.tmux, {project: 'other', args: ['--no-daemon']});
  await first.prompt([say('I was here first.')]);
  await alone.prompt([say('I run by myself.')]);
  expect(await alone.waitForState('done')).toMatchObject({terminal: `tmux ${alone.pane.id}`});
  const {sessions} = await desk.waitForStatus((status) =>
    status.sessions.every(({state}) => state === 'done'),
  );
  expect(sessions.find(({cwd}) => cwd === first.cwd)).toMatchObject({
    detail: 'I was here first.',
    terminal: null,
  });
  expect(await notes()).toContain('bellboard setup');
});

test('setup, the board and doctor name the trust step until the user has taken it', async () => {
  const {stdout} = await desk.sandbox.bellboard(['setup', '--yes']);
  const hooks = desk.sandbox.read('.codex/hooks.json');
  for (const text of [stdout, await notes(), await desk.findings()]) expect(text).toContain('type /hooks');
  expect(desk.sandbox.read('.codex/config.toml')).not.toContain('trusted_hash');

  second = await desk.codex.start(desk.tmux);
  await desk.sandbox.bellboard(['setup', '--yes']);
  expect(desk.sandbox.read('.codex/hooks.json')).toBe(hooks);
  for (const text of [await notes(), await desk.findings()]) expect(text).not.toContain('type /hooks');
});

test("without the link, a hook's pane is not believed: the user picks a terminal, once", async () => {
  await second.prompt([addFile('picked.txt', 'hello')]);
  const {sessions} = await desk.waitForStatus((status) => status.sessions[0].state === 'approval');
  expect(sessions[0]).toMatchObject({terminal: null, requests: [{summary: 'picked.txt', answerable: false}]});
  const board = await desk.openBoard();
  await board.press('Enter');
  const screen = await board.waitForText(`tmux ${second.pane.id}`);
  expect(screen).toContain(`tmux ${first.pane.id}`);
  // The wrong one, which the link must overrule in the next test.
  await pressAfterReading(board, new RegExp(`(\\d)\\W+tmux ${first.pane.id},`).exec(screen)?.[1]);
  await desk.waitForStatus((status) => status.sessions[0].terminal === `tmux ${first.pane.id}`);
  await board.press('C-c');
});

test('with the link, two sessions in one folder beside Claude Code each get their own pane', async () => {
  const claude = await (await prepareClaude(desk.sandbox)).start(desk.tmux);
  void desk.startSidecar();
  await second.waitForState('approval', ({requests}) => requests[0].answerable);
  for (const session of [first, second, claude]) {
    const row = await waitFor(session.row);
    expect(row.cwd).toBe(first.cwd);
    expect(row.terminal).toMatch(await session.pane.terminalName());
  }
  const {sessions} = await desk.sandbox.status();
  expect(new Set(sessions.map(({label}) => label)).size).toBe(4);

  await desk.tmux.open(['env', '-u', 'TMUX', 'tmux', '-S', desk.tmux.socket, 'attach', '-t', alone.pane.id]);
  const client = await waitFor(() => desk.tmux.tmux('list-clients', '-F', '#{client_tty}'));
  const env = {TMUX: `${desk.tmux.socket},0,0`, BELLBOARD_TMUX_CLIENT: client};
  await desk.sandbox.bellboard(['jump', (await second.row()).id], {env});
  expect(await desk.tmux.tmux('list-clients', '-F', '#{pane_id}')).toBe(second.pane.id);
  await second.answer('y');
  await second.waitForState('done');
});

test('a request outlives its terminal, and follows the session into the one that the jump opens', async () => {
  await first.prompt([command('touch survivor')]);
  const {id} = await first.waitForState('approval');
  process.kill(first.pid, 'SIGKILL');
  const {sessions} = await desk.waitForStatus((status) => status.sessions[0].terminal === 'no terminal');
  expect(sessions[0]).toMatchObject({id, state: 'approval', requests: [{answerable: true}]});

  fs.symlinkSync(codexBinary(), path.join(desk.sandbox.bin, 'codex'));
  const env = {TMUX: `${desk.tmux.socket},0,0`};
  expect(await desk.sandbox.bellboard(['jump', id], {env})).toMatchObject({exitCode: 0});
  const pane = desk.tmux.paneOf(await desk.tmux.tmux('list-clients', '-F', '#{pane_id}'));
  await pane.waitForText('$ touch survivor');
  const name = await pane.terminalName();
  await desk.waitForStatus((status) => name.test(status.sessions[0].terminal));
});
