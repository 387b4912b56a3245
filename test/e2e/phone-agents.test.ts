// From the real agents, through the sidecar and the real ntfy server, to a tap and back.
import fs from 'node:fs';
import path from 'node:path';
import {expect, test} from 'vitest';
import {useSandbox} from '../support/scratch.ts';
import {createTmux} from '../support/tmux.ts';
import {waitFor} from '../support/wait.ts';
import {prepareClaude} from './support/claude.ts';
import {prepareCodex} from './support/codex.ts';
import {bash, call} from './support/messages-api.ts';
import {PASSWORD, startNtfy} from './support/ntfy.ts';
import {command} from './support/responses-api.ts';

const made = (session, name) => fs.existsSync(path.join(session.cwd, name));

async function walkAway(sandbox, ntfy, flags: string[] = [], input = '') {
  await sandbox.bellboard(['setup', '--yes']);
  const {phone} = await ntfy.pair(['--approvals', '--yes', ...flags], input);
  await sandbox.bellboard(['away']);
  return phone;
}

test('Claude Code is answered from the phone, on an open server', async () => {
  const sandbox = useSandbox({sidecar: true});
  const claude = await prepareClaude(sandbox);
  const ntfy = await startNtfy(sandbox);
  const phone = await walkAway(sandbox, ntfy);
  const session = await claude.start(createTmux(sandbox));
  const options = ['MIT', 'GPL'].map((label) => ({label, description: `The ${label} licence`}));
  const questions = [{question: 'Which licence?', header: 'Licence', multiSelect: false, options}];
  await session.prompt([
    bash('touch allowed'),
    bash('touch denied'),
    call('AskUserQuestion', {questions}),
    bash('npm init -y'),
    bash('touch at-the-desk'),
  ]);

  // The server restarts in the middle of the request, and the button is pressed twice.
  const allowed = await phone.waitForButtons('Bash: touch allowed');
  await ntfy.stop();
  await ntfy.start();
  await phone.tap(allowed, 'Allow');
  await phone.answer('touch allowed', 'Allow');

  await phone.answer('touch denied', 'Deny');
  await phone.answer('Which licence?', '2. GPL');
  await session.pane.waitForText(/Which licence\? → GPL/);

  await phone.answer('npm init', 'Always');
  const atTheDesk = await phone.waitForButtons('touch at-the-desk');
  expect(sandbox.read('proj/.claude/settings.local.json')).toContain('npm init');
  await session.answerDialog('Do you want to proceed?');
  expect(await phone.waitForOutcome(atTheDesk)).toContain('no longer work');
  await phone.tap(atTheDesk, 'Allow');

  // Parallel calls are one need, whose requests come one at a time.
  await session.waitForState('done');
  const names = ['first', 'second'];
  const read = (name) => ({
    name: 'Read',
    input: {file_path: sandbox.write(`queued-${name}`, `text of ${name}`)},
  });
  await session.prompt([{tools: names.map(read)}]);
  const head = await phone.waitForButtons('queued-');
  const [allowedName, deniedName] = head.message.includes('queued-first') ? names : names.toReversed();
  await phone.answer(`queued-${allowedName}`, 'Allow');
  await phone.answer(`queued-${deniedName}`, 'Deny');
  await waitFor(() => claude.api.received(`text of ${allowedName}`));
  expect(claude.api.received(`text of ${deniedName}`)).toBe(false);

  // The sidecar is killed, and the next one makes new tokens.
  await session.waitForState('done');
  await session.prompt([bash('touch restarted')]);
  const before = await phone.waitForButtons('touch restarted');
  const {value: claim} = JSON.parse(sandbox.read(path.join(sandbox.state, 'sidecar/claim.json')));
  process.kill(claim.process.pid, 'SIGKILL');
  await phone.waitForButtons('touch restarted', before);
  await phone.tap(before, 'Allow');
  await phone.answer('touch restarted', 'Deny', before);
  await session.waitForState('done');
  expect(['allowed', 'denied', 'at-the-desk', 'restarted'].filter((name) => made(session, name))).toEqual([
    'allowed',
    'at-the-desk',
  ]);
});

test('Codex is answered from the phone, on a server with access control', async () => {
  const sandbox = useSandbox({sidecar: true});
  const codex = await prepareCodex(sandbox);
  const ntfy = await startNtfy(sandbox, {closed: true});
  const phone = await walkAway(sandbox, ntfy, ['--user', 'alice'], PASSWORD);
  const session = await codex.start(createTmux(sandbox));
  await session.prompt([command('touch allowed'), command('touch denied')]);

  const allowed = await phone.waitForButtons('touch allowed');
  expect(JSON.stringify(allowed)).not.toMatch(/headers|Basic/);
  await phone.answer('touch allowed', 'Allow');
  await waitFor(() => made(session, 'allowed'));
  await phone.answer('touch denied', 'Deny');
  await waitFor(async () => ['done', 'idle'].includes((await session.row()).state));
  expect(made(session, 'denied')).toBe(false);
});
