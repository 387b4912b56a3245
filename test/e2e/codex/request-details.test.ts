import fs from 'node:fs';
import path from 'node:path';
import {afterAll, beforeAll, expect, test} from 'vitest';
import {code} from '../support/responses-api.ts';
import {openDesk} from './desk.ts';

let desk, session, board;

beforeAll(async () => {
  desk = await openDesk();
  fs.appendFileSync(`${desk.codex.home}/config.toml`, '\n[features]\nexec_permission_approvals = true\n');
  await desk.sandbox.bellboard(['setup', '--yes']);
  session = await desk.codex.start(desk.tmux);
  board = await desk.openBoard();
});
afterAll(() => desk.sandbox.dispose());

test('a patch shows what it moves, overwrites, deletes and changes, and does just that', async () => {
  const {write, read} = desk.sandbox;
  const files = {'from.txt': 'a\n', 'to.txt': 'lost\n', 'old.txt': 'gone\n', 'twice.txt': 'one\nx\ntwo\nx\n'};
  for (const [name, text] of Object.entries(files)) write(`proj/${name}`, text);
  const patch = [
    '*** Begin Patch',
    '*** Update File: from.txt',
    '*** Move to: to.txt',
    '@@',
    '-a',
    '+b',
    '*** Delete File: old.txt',
    '*** Update File: twice.txt',
    '@@ two',
    '-x',
    '+y',
    '*** End Patch',
  ].join('\n');
  await session.prompt([code(`text(await tools.apply_patch(${JSON.stringify(patch)}))`)]);
  await session.pane.waitForText(/from\.txt → to\.txt[^]*Would you like to/);
  const screen = (await board.waitForText('4 + y')).replace(/\n +/g, '\n');
  expect(screen).toContain('! This will overwrite to.txt, which has 1 line.\n! This will delete old.txt');
  expect(screen).toContain(
    'Move from.txt to to.txt\n1 - a\n1 + b\nOverwrite to.txt\n1 - lost\nDelete old.txt\n1 - gone',
  );
  await desk.alerts.waitFor('proj needs permission');
  expect(desk.alerts.all().at(-1).body).toMatch(/^! overwrite, delete/);
  await session.answer('y');
  await session.waitForState('done');
  expect([read('proj/to.txt'), read('proj/twice.txt')]).toEqual(['b\n', 'one\nx\ntwo\ny\n']);
});

test('y does not overwrite a file that appeared while the patch waited', async () => {
  const patch = '*** Begin Patch\n*** Add File: late.txt\n+new\n*** End Patch';
  await session.prompt([code(`text(await tools.apply_patch(${JSON.stringify(patch)}))`)]);
  await board.waitForText(/1 \+ new[^]*y allow/);
  desk.sandbox.write('proj/late.txt', 'mine\n');
  await board.decide('y', async () =>
    /! A file changed while this waited[^]*1 - mine/.test(await board.screen()),
  );
  expect(desk.sandbox.read('proj/late.txt')).toBe('mine\n');
  await board.decide('y', () => desk.sandbox.read('proj/late.txt') === 'new\n');
  await session.waitForState('done');
});

test('a command shows the extra permissions that it would get', async () => {
  const input = {
    cmd: 'touch x',
    sandbox_permissions: 'with_additional_permissions',
    additional_permissions: {network: {enabled: true}, file_system: {write: [desk.sandbox.bin]}},
  };
  await session.prompt([code(`text(await tools.exec_command(${JSON.stringify(input)}))`)]);
  await session.pane.waitForText(`Permission rule: network; write \`${desk.sandbox.bin}\``);
  const screen = await board.waitForText(/\$ touch x[^]*y allow/);
  expect(screen).toMatch(/"network": \{\s+"enabled": true/);
  expect(screen).toContain(desk.sandbox.bin);
  await session.answer('y');
  await session.waitForState('done');
});

test('a command names its folder, and a link that leads out of the project', async () => {
  const workdir = path.dirname(desk.sandbox.write('proj/prod-data/a.db', ''));
  fs.symlinkSync(desk.sandbox.write('elsewhere', ''), path.join(workdir, 'log'));
  const input = {
    cmd: 'touch log',
    workdir,
    sandbox_permissions: 'require_escalated',
    justification: 'To write.',
  };
  await session.prompt([code(`text(await tools.exec_command(${JSON.stringify(input)}))`)]);
  await board.waitForText(
    /! Runs in prod-data.*\n +! prod-data\/log leads through a symbolic link to \S+elsewhere/,
  );
});
