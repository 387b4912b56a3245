import fs from 'node:fs';
import path from 'node:path';
import {describe, expect, test} from 'vitest';
import {shellQuote} from '../../../src/core/text.ts';
import {readBoard} from '../../../src/sessions/board.ts';
import {dismissClosed} from '../../../src/sessions/closed/dismiss.ts';
import {readClosed} from '../../../src/sessions/closed/read.ts';
import {directReader} from '../../../src/store/reader.ts';
import {fakeClaude} from '../../support/fake-claude.ts';
import {CLI} from '../../support/sandbox.ts';
import {enterSandbox, useSandbox} from '../../support/scratch.ts';
import {createTmux} from '../../support/tmux.ts';
import {waitFor} from '../../support/wait.ts';

async function startSession(sandbox, options = {}) {
  const session = fakeClaude(sandbox, {project: 'billing', ...options});
  await session.prompt('a secret prompt');
  session.append({type: 'ai-title', aiTitle: 'Fix the invoices'});
  await session.stop('A secret answer.');
  return session;
}

async function killSession(sandbox, options = {}) {
  const session = await startSession(sandbox, options);
  await session.kill();
  return session;
}

const readList = (sandbox) => sandbox.read(path.join(sandbox.state, 'closed/list.json'));

/** A stand-in for `claude` that records each start, and stays until its terminal closes. */
function installAgent(sandbox) {
  const script = '#!/bin/sh\necho "$PWD|${CLAUDE_CONFIG_DIR-default}|$*" >>"$HOME/starts"\nread -r line\n';
  sandbox.write(path.join(sandbox.bin, 'claude'), script, 0o755);
  sandbox.write('starts', '');
  return () => sandbox.read('starts').split('\n').slice(0, -1);
}

const hasTmux = process.platform === 'linux';

describe.skipIf(process.platform === 'darwin')('closed sessions', () => {
  test('a killed session outlives the cleanup of its files, with its title as its only text', async () => {
    const sandbox = useSandbox();
    const {cwd, sessionId} = await killSession(sandbox);
    await sandbox.bellboard(['--version']);
    expect(fs.readdirSync(path.join(sandbox.state, 'sessions/claude'))).toEqual([]);
    expect(await sandbox.status()).toMatchObject({
      sessions: [],
      closed: [{agent: 'claude', conversationId: sessionId, cwd, title: 'Fix the invoices', state: 'done'}],
    });
    expect(JSON.parse(readList(sandbox)).version).toBe(1);
    expect(readList(sandbox)).not.toContain('secret');

    sandbox.configure({privacy: 'strict'});
    expect((await sandbox.status()).closed).toMatchObject([{title: null}]);
    expect(readList(sandbox)).not.toContain('invoices');
  });

  test('a deliberate exit, a script and a session without a transcript are not listed', async () => {
    const sandbox = useSandbox();
    const left = await startSession(sandbox);
    await left.hook('SessionEnd', {reason: 'prompt_input_exit'});
    await left.kill();
    await killSession(sandbox, {file: {entrypoint: 'sdk-cli'}});
    const blank = fakeClaude(sandbox);
    await blank.hook('SessionStart', {source: 'startup'});
    await blank.kill();
    expect((await sandbox.status()).closed).toEqual([]);
  });

  test('a reader that has not noticed the end yet keeps the session, and a dismissal removes it', async () => {
    const sandbox = enterSandbox();
    const session = await startSession(sandbox);
    const {sessions: outdated, settings} = readBoard();
    await session.kill();
    const {closed} = await sandbox.status();
    const context = {reader: directReader, nowMs: Date.now(), settings, statesOnly: false};
    for (const cleanup of readClosed(outdated, [], context).cleanups) cleanup();
    expect(readBoard().closed).toHaveLength(1);
    dismissClosed(closed[0].id);
    expect((await sandbox.status()).closed).toEqual([]);
  });

  test('a list in a newer format is left as it is', async () => {
    const sandbox = useSandbox();
    sandbox.write(path.join(sandbox.state, 'closed/list.json'), {version: 2, value: 'new'});
    await killSession(sandbox);
    await sandbox.status();
    expect(JSON.parse(readList(sandbox))).toEqual({version: 2, value: 'new'});
  });

  test('resume says what is missing, and starts nothing', async () => {
    const sandbox = useSandbox();
    const listStarts = installAgent(sandbox);
    const {cwd, transcript} = await killSession(sandbox);
    async function expectRefusal(name, text) {
      const {exitCode, stderr} = await sandbox.bellboard(['resume', name]);
      expect([exitCode, stderr]).toEqual([1, expect.stringContaining(text)]);
    }
    await expectRefusal('shipping', 'There is no closed session "shipping".');
    await expectRefusal('invoices', 'It needs a terminal.');
    fs.rmSync(transcript);
    await expectRefusal('billing', 'Claude Code no longer has its transcript');
    fs.rmdirSync(cwd);
    await expectRefusal('billing', `Its folder ${shellQuote(cwd)} is missing.`);
    expect(listStarts()).toEqual([]);
  });

  test('resume takes a relative folder, and never looks for its dot in a title', async () => {
    const sandbox = useSandbox();
    const {cwd} = await killSession(sandbox);
    await killSession(sandbox, {project: 'example.com'});
    const resume = async (name, folder) => (await sandbox.bellboard(['resume', name], {cwd: folder})).stderr;
    expect(await resume('.', cwd)).toContain('billing · Fix the invoices was not resumed.');
    expect(await resume('./billing/', sandbox.home)).toContain('billing · Fix the invoices was not resumed.');
    expect(await resume('.', sandbox.home)).toContain(`There is no closed session "${sandbox.home}".`);
  });

  test.runIf(hasTmux)('several commands at once open a conversation once, with its own account', async () => {
    const sandbox = useSandbox();
    const listStarts = installAgent(sandbox);
    const {cwd, sessionId} = await killSession(sandbox, {project: "it's #{pid} #[1] ##[2]"});
    const tmux = createTmux(sandbox);
    const pane = await tmux.open(['sleep', '600']);
    await tmux.tmux('set-environment', '-g', 'CLAUDE_CONFIG_DIR', '/another/account');
    const env = {TMUX: `${tmux.socket},1,0`, TMUX_PANE: pane.id};
    const results = await Promise.all([1, 2, 3].map(() => sandbox.bellboard(['resume', '--all'], {env})));
    results.push(await sandbox.bellboard(['resume', '--all'], {env}));
    expect(results.filter(({stdout}) => stdout.includes('already being opened'))).toHaveLength(3);
    await waitFor(() => listStarts().length > 0);
    expect(listStarts()).toEqual([`${cwd}|default|--resume ${sessionId}`]);
  });

  test.runIf(hasTmux)('an agent that fails to start leaves its error on screen, and its row', async () => {
    const sandbox = useSandbox();
    sandbox.write(
      path.join(sandbox.bin, 'claude'),
      '#!/bin/sh\necho\necho Bad settings\nsleep 0.2\nexit 1\n',
      0o755,
    );
    await killSession(sandbox);
    const tmux = createTmux(sandbox);
    const pane = await tmux.open(['sleep', '600']);
    await sandbox.bellboard(['resume', '--all'], {env: {TMUX: `${tmux.socket},1,0`, TMUX_PANE: pane.id}});
    await waitFor(async () => (await tmux.tmux('display', '-p', '-t', 's1:1', '#{pane_dead}')) === '1');
    await tmux.paneOf('s1:1').waitForText('Bad settings');
    expect(await tmux.tmux('list-panes', '-a', '-F', '#{remain-on-exit}')).toBe('off\nfailed');
    expect((await sandbox.status()).closed).toHaveLength(1);
  });

  test.runIf(hasTmux)('jump --back returns from a resumed session', async () => {
    const sandbox = useSandbox();
    installAgent(sandbox);
    await killSession(sandbox);
    const tmux = createTmux(sandbox);
    await tmux.open(['sleep', '600']);
    const terminal = await createTmux(sandbox, 'outer').open(['TMUX=', 'tmux', '-S', tmux.socket, 'attach']);
    await terminal.waitForText('[s1]');
    const env = {TMUX: `${tmux.socket},1,0`};
    await sandbox.bellboard(['resume'], {env});
    expect(await tmux.tmux('display', '-p', '#I')).toBe('1');
    await sandbox.bellboard(['jump', '--back'], {env});
    expect(await tmux.tmux('display', '-p', '#I')).toBe('0');
  });

  test('a session that closed in plan mode is resumed in it', async () => {
    const sandbox = useSandbox();
    const session = await startSession(sandbox);
    await session.hook('UserPromptSubmit', {prompt: 'plan it', permission_mode: 'plan'});
    await session.kill();
    await sandbox.status();
    expect(JSON.parse(readList(sandbox)).value[0].details.flags).toEqual(['--permission-mode', 'plan']);
  });

  test.runIf(hasTmux)('outside tmux, the session opens in this terminal', async () => {
    const sandbox = useSandbox();
    const listStarts = installAgent(sandbox);
    const {cwd, home, sessionId} = await killSession(sandbox, {configDir: 'work-account'});
    const tmux = createTmux(sandbox);
    await tmux.open(['env', '-u', 'TMUX', '-u', 'TMUX_PANE', process.execPath, CLI, 'resume']);
    await waitFor(() => listStarts().length > 0);
    expect(listStarts()).toEqual([`${cwd}|${home}|--resume ${sessionId}`]);
    expect(await tmux.tmux('list-panes', '-a', '-F', 'pane')).toBe('pane');
  });
});
