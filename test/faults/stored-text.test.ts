import fs from 'node:fs';
import path from 'node:path';
import {describe, expect, test} from 'vitest';
import {requestFiles} from '../../src/agents/claude/requests/pending.ts';
import {snapshotFiles} from '../../src/agents/codex/state/records.ts';
import {answers} from '../../src/approvals/answers.ts';
import {hostSnapshots} from '../../src/hosts/snapshots.ts';
import {processRef} from '../../src/system/process/index.ts';
import {enterStage, THREAD} from '../agents/codex/stage.ts';
import {aRequest} from '../support/builders.ts';
import {fakeClaude} from '../support/fake-claude.ts';
import {aSharedSession, createFakeHost} from '../support/fake-host.ts';
import {enterSandbox, useSandbox} from '../support/scratch.ts';
import {recordAlerts, sidecarOf} from '../support/sidecar.ts';
import {waitFor} from '../support/wait.ts';
import {filesWith} from './support.ts';

const MARKER = 'CANARY';
const WRITE = {file_path: '.env', content: `KEY=${MARKER}`};
const remoteSession = () =>
  aSharedSession({state: 'approval', title: MARKER, detail: MARKER, requests: [aRequest({command: MARKER})]});

async function startClaude(sandbox) {
  const claude = fakeClaude(sandbox);
  await claude.hook('SessionStart', {session_title: MARKER, model: 'opus'});
  await claude.stop(MARKER, {background_tasks: [{id: 't', type: 'shell', command: MARKER}]});
  return {claude, request: await claude.ask('Write', WRITE)};
}

/** Puts the marker in every kind of file that can hold text. `killAll` ends every process that they belong to. */
async function storeTextEverywhere() {
  const stage = enterStage();
  const {sandbox} = stage;
  const {claude, request} = await startClaude(sandbox);
  // One process stands in for Codex, its daemon and the sidecar.
  const standIn = fakeClaude(sandbox, {configDir: 'unused'});
  const other = processRef(standIn.pid);
  stage.hook('Stop', {last_assistant_message: MARKER}, {host: other});
  stage.hook(
    'PermissionRequest',
    {turn_id: 't2', tool_name: 'Bash', tool_input: {command: MARKER}},
    {host: other},
  );
  snapshotFiles.write(THREAD, {
    home: path.join(sandbox.home, '.codex'),
    daemon: other,
    link: other,
    rootId: THREAD,
    cwd: '/w',
    rollout: null,
    model: null,
    foundAtMs: Date.now(),
    status: 'active',
    statusAtMs: Date.now(),
    waiting: 'approval',
    waitingAtMs: Date.now(),
    terminal: null,
    terminalLostAtMs: null,
    requests: [{episode: 'e', request: aRequest({command: MARKER})}],
  });
  const link = {sidecar: other, fault: null, atMs: Date.now(), offsetMs: 0, unattended: 0, warnings: []};
  hostSnapshots.write('box', {...link, sessions: [remoteSession()]});
  answers.write('r1', {answer: {decision: 'deny', message: MARKER}, from: 'board'});
  sandbox.write(`${sandbox.state}/requests/claude/a.json.${2 ** 30}.draft`, MARKER);
  sandbox.write(`${sandbox.state}/requests/claude/cut-off.json`, `{"version":1,"value":"${MARKER}`);
  sandbox.write(`${sandbox.state}/sessions/codex/wrong-shape.json`, {version: 1, value: MARKER});
  expect(filesWith(sandbox, MARKER)).toHaveLength(10);

  async function killAll() {
    request.waiting.kill('SIGKILL');
    await Promise.all([request.waiting, claude.kill(), standIn.kill()]);
  }
  return {sandbox, request, killAll};
}

describe('text that outlived its session', () => {
  test.each(['status', 'segment', 'statusline', 'log', 'board', '--version'])(
    'is removed by `%s`',
    async (command) => {
      const {sandbox, killAll} = await storeTextEverywhere();
      await killAll();
      expect(await sandbox.bellboard([command], {input: '{}'})).toMatchObject({exitCode: 0, stderr: ''});
      expect(filesWith(sandbox, MARKER)).toEqual([]);
    },
  );

  test('is removed, and that of running sessions stays', async () => {
    const {sandbox, request} = await storeTextEverywhere();
    await sandbox.bellboard(['log']);
    expect(filesWith(sandbox, MARKER)).toHaveLength(7);
    answers.write(request.id, {answer: {decision: 'allow'}, from: 'board'});
    expect(await request.decision).toMatchObject({behavior: 'allow'});
  });

  test("is removed from a killed container's request, a minute after its hook's last heartbeat", async () => {
    const sandbox = enterSandbox();
    const claude = fakeClaude(sandbox);
    const {id, waiting} = await claude.ask('Write', WRITE);
    waiting.kill('SIGKILL');
    await waiting;
    requestFiles.write(id, {...requestFiles.read(id), holder: {pid: 7, start: '1', domain: 'pid:[1]'}});
    async function countAfterSilence(seconds) {
      const heartbeatAt = new Date(Date.now() - seconds * 1000);
      fs.utimesSync(requestFiles.fileOf(id), heartbeatAt, heartbeatAt);
      await sandbox.bellboard(['log']);
      return filesWith(sandbox, MARKER).length;
    }
    expect([await countAfterSilence(10), await countAfterSilence(70)]).toEqual([1, 0]);
  });

  test('is removed when the session ends, even if its process cannot be seen to', async () => {
    const sandbox = useSandbox();
    const claude = fakeClaude(sandbox);
    await claude.stop(MARKER);
    await claude.hook('SessionEnd', {reason: 'other'});
    await sandbox.bellboard(['log']);
    expect(filesWith(sandbox, MARKER)).toEqual([]);
  });

  test("is removed from a host's copy when the link is lost", async () => {
    const sandbox = useSandbox({sidecar: true});
    const host = await createFakeHost(sandbox);
    sandbox.configure({
      hosts: {box: {command: host.command}},
      alerts: {nearby: {need: []}, away: {need: []}},
    });
    await fakeClaude(sandbox).prompt();
    const connection = await host.accept();
    connection.send('snapshot', {sessions: [{...remoteSession(), title: 'Fix the tests'}]});
    await waitFor(() => filesWith(sandbox, MARKER).length > 0);
    connection.socket.destroy();
    await waitFor(() => filesWith(sandbox, MARKER).length === 0);
  });
});

test('uninstall removes the text of running sessions too, and decides nothing', async () => {
  const {sandbox, request} = await storeTextEverywhere();
  expect(await sandbox.bellboard(['uninstall', '--yes'])).toMatchObject({exitCode: 0});
  expect(await request.decision).toBeUndefined();
  expect(filesWith(sandbox, MARKER)).toEqual([]);
});

test('uninstall removes the name that the user gave to a session', async () => {
  const sandbox = useSandbox({sidecar: true});
  recordAlerts(sandbox);
  await fakeClaude(sandbox, {file: {name: MARKER, nameSource: 'user'}}).fail();
  await sidecarOf(sandbox).waitForLog('stopped with an error: command');
  fs.copyFileSync(`${sandbox.state}/log.jsonl`, `${sandbox.state}/log.old.jsonl`);
  await sandbox.bellboard(['uninstall', '--yes']);
  expect(filesWith(sandbox, MARKER)).toEqual([]);
});

describe('switching to strict privacy removes the text that was stored before', () => {
  test.each([
    ['by `config set`', ['config', 'set', 'privacy', 'strict'], undefined],
    ['by editing the file, at the next command', ['segment'], {privacy: 'strict'}],
  ])('%s', async (_name, command, settings) => {
    const {sandbox, request} = await storeTextEverywhere();
    if (settings) sandbox.configure(settings);
    await sandbox.bellboard(command);
    await request.waiting;
    expect(filesWith(sandbox, MARKER)).toEqual([]);
    const {sessions} = await sandbox.status();
    expect(sessions.find(({agent}) => agent === 'claude')).toMatchObject({state: 'approval', model: 'opus'});
  });

  test('by editing the file, with no command while a sidecar runs', async () => {
    const sandbox = useSandbox({sidecar: true});
    const alerts = recordAlerts(sandbox);
    const {request} = await startClaude(sandbox);
    await waitFor(
      () => alerts.all().some(({title}) => title.includes('permission')),
      sidecarOf(sandbox).describe,
    );
    const file = path.join(sandbox.home, '.config/bellboard/config.json');
    sandbox.configure({...JSON.parse(fs.readFileSync(file, 'utf8')), privacy: 'strict'});
    await request.waiting;
    await waitFor(
      () => filesWith(sandbox, MARKER).length === 0,
      () => filesWith(sandbox, MARKER),
    );
  });
});
