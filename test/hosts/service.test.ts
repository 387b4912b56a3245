import fs from 'node:fs';
import path from 'node:path';
import {expect, onTestFinished, test, vi} from 'vitest';
import {HOUR_MS, MINUTE_MS} from '../../src/core/time.ts';
import {readBoard, watchBoard} from '../../src/sessions/board.ts';
import {startHosts} from '../../src/hosts/service.ts';
import {answers, sendAnswer} from '../../src/approvals/answers.ts';
import {readLog} from '../../src/store/log.ts';
import {markSeen, muteFlags} from '../../src/store/user-flags.ts';
import {hostSnapshots} from '../../src/hosts/snapshots.ts';
import {pidfile} from '../../src/store/sidecar/lifecycle.ts';
import {aRequest} from '../support/builders.ts';
import {aSharedSession, createFakeHost} from '../support/fake-host.ts';
import {enterSandbox} from '../support/scratch.ts';
import {waitFor} from '../support/wait.ts';

const asking = (fields = {}) => aSharedSession({state: 'approval', requests: [aRequest()], ...fields});
const showBoard = () => JSON.stringify({...readBoard(), settings: undefined});
const rowWhere = (holds) => waitFor(() => readBoard().sessions.find(holds), showBoard);
const noteWith = (part) => waitFor(() => readBoard().notes.find(({text}) => text.includes(part)), showBoard);
const allow = (row) => sendAnswer(row.label, row.requests[0], {decision: 'allow'}, 'board');

async function startClient({names = ['box'], settings = {}} = {}) {
  const sandbox = enterSandbox();
  const hosts = await Promise.all(names.map(() => createFakeHost(sandbox)));
  const entries = hosts.map(({command}, index) => [names[index], {command}]);
  sandbox.configure({hosts: Object.fromEntries(entries), ...settings});
  const service = startHosts({notify() {}} as any);
  const feed = watchBoard((board) => service.update(board));
  sandbox.onDispose(() => {
    feed.stop();
    return service.stop();
  });
  return {sandbox, service, hosts, remote: await hosts[0].accept()};
}

test("a host's sessions come and go as rows, with ages by our clock", async () => {
  const {remote} = await startClient();
  const atMs = Date.now() - 3 * HOUR_MS;
  const session = aSharedSession({sinceMs: atMs - 5 * MINUTE_MS, pid: process.pid, terminal: 'tmux %3'});
  remote.send('snapshot', {atMs, sessions: [session], unattended: 2, warnings: ['No hooks.']});

  const row = await rowWhere(({host}) => host === 'box');
  expect(row).toMatchObject({state: 'working', project: 'billing-api', number: 1, pid: null});
  expect(row.location).toMatchObject({env: {}, pid: null, name: 'tmux %3'});
  expect(row.location.attach.command.slice(-3)).toEqual(['bellboard', 'attach', 'claude-1']);
  expect(row.sinceMs - session.sinceMs).toBeGreaterThanOrEqual(3 * HOUR_MS);
  expect(row.sinceMs - session.sinceMs).toBeLessThan(3 * HOUR_MS + MINUTE_MS);
  expect(readBoard().unattended).toBe(2);
  await noteWith('@box: No hooks.');

  remote.send('heartbeat', {atMs: Date.now() + HOUR_MS});
  await rowWhere(({sinceMs}) => sinceMs < session.sinceMs);
  remote.send('change', {removed: ['claude-1']});
  await waitFor(() => readBoard().sessions.length === 0);
  await remote.waitForMessage('claim', 1);
});

test('an answer goes once, and only to its own host, although another uses the same ids', async () => {
  const {remote, hosts} = await startClient({names: ['box', 'other']});
  const other = await hosts[1].accept();
  remote.send('snapshot', {sessions: [asking()]});
  const row = await rowWhere(({host}) => host === 'box');
  const copied = asking({id: row.id, requests: [aRequest({id: row.requests[0].id})]});
  other.send('snapshot', {sessions: [asking(), copied]});
  other.send('answer', {request: row.requests[0].id, answer: {decision: 'allow'}});
  await rowWhere(({host}) => host === 'other');
  const ids = readBoard().sessions.flatMap(({id, requests}) => [id, requests[0].id]);
  expect(new Set([...ids, 'claude-1', 'r1']).size).toBe(8);

  expect([allow(row), allow(row)]).toEqual(['sent', 'lost']);
  expect(await remote.waitForMessage('answer')).toMatchObject({request: 'r1', answer: {decision: 'allow'}});
  await rowWhere(({requests}) => requests[0].status === 'sent');
  remote.send('result', {request: 'r1', outcome: 'refused'});
  await waitFor(() => answers.keys().length === 0);
  expect(readLog().at(-1)?.text).toBe('An answer for @box was refused there.');
  expect([remote.received('answer').length, other.received('answer').length]).toEqual([1, 0]);
});

test('an answer that a host never acts on becomes unconfirmed, whatever the host says of it', async () => {
  const {remote} = await startClient();
  const requests = [aRequest(), aRequest({id: 'answered-there', status: 'sent'})];
  remote.send('snapshot', {sessions: [asking({requests})]});
  allow(await rowWhere(({host}) => host === 'box'));
  await remote.waitForMessage('answer');
  remote.send('result', {request: 'r1', outcome: 'sent'});
  remote.send('change', {
    sessions: [asking({title: 'Later', requests: requests.with(0, aRequest({status: 'sent'}))})],
  });
  await rowWhere(({title}) => title === 'Later');
  vi.useFakeTimers({toFake: ['Date'], now: Date.now() + 10_000});
  onTestFinished(() => void vi.useRealTimers());
  expect(readBoard().sessions[0].requests.map(({status}) => status)).toEqual(['unconfirmed', 'sent']);
});

test('a lost connection reads as unreachable, comes back as the same row, and queues no answer', async () => {
  const {remote, hosts} = await startClient();
  remote.send('snapshot', {sessions: [asking({name: 'refunds'})]});
  const row = await rowWhere(({state}) => state === 'approval');
  remote.socket.destroy();
  expect(await rowWhere(({unreachable}) => unreachable)).toMatchObject({
    id: row.id,
    label: 'refunds',
    state: 'unknown',
    requests: [],
  });
  await noteWith('@box is unreachable. The connection was closed.');
  expect(fs.readFileSync(hostSnapshots.fileOf('box'), 'utf8')).not.toContain('npm test');

  const again = await hosts[0].accept();
  allow(row);
  again.send('snapshot', {sessions: [asking()]});
  const back = await rowWhere(({state}) => state === 'approval');
  expect(back).toMatchObject({
    id: row.id,
    episode: row.episode,
    number: row.number,
    requests: [{status: 'open'}],
  });
  sendAnswer(back.label, back.requests[0], {decision: 'deny'}, 'board');
  expect((await again.waitForMessage('answer')).answer).toEqual({decision: 'deny'});
});

test('silence loses the connection, also when it was slept through, and each failure doubles the wait', async () => {
  const {remote, hosts} = await startClient();
  vi.useFakeTimers({toFake: ['setTimeout', 'Date']});
  onTestFinished(() => void vi.useRealTimers());
  const timers = vi.spyOn(globalThis, 'setTimeout');
  const waitForTimer = (wantedMs) =>
    waitFor(() => timers.mock.calls.findLast(([, delayMs]) => delayMs === wantedMs));
  remote.send('snapshot', {sessions: [aSharedSession({state: 'done'})]});
  await rowWhere(({state}) => state === 'done');

  vi.setSystemTime(Date.now() + 15_000);
  await noteWith('It was silent for 15 seconds.');
  for (const delayMs of [1000, 2000, 4000]) {
    await waitForTimer(delayMs);
    vi.advanceTimersByTime(delayMs);
    (await hosts[0].accept()).socket.destroy();
  }
  await waitForTimer(8000);
  timers.mockRestore();
});

test('flags are the same on both machines, whichever sets them', async () => {
  const {remote} = await startClient();
  const done = (fields) => ({sessions: [aSharedSession({state: 'done', unseen: true, ...fields})]});
  remote.send('snapshot', done({}));
  const row = await rowWhere(({unseen}) => unseen);

  markSeen(row);
  expect(await remote.waitForMessage('seen')).toMatchObject({session: 'claude-1', episode: 'e1', seen: true});
  remote.send('change', done({unseen: false, detail: 'confirmed'}));
  await rowWhere(({detail}) => detail === 'confirmed');
  remote.send('change', done({mute: {untilMs: null}}));
  await rowWhere(({unseen, muted}) => unseen && muted);

  muteFlags.remove(row.id);
  await remote.waitForMessage('unmute');
  remote.send('change', done({detail: 'unmuted'}));
  await rowWhere(({detail, muted}) => detail === 'unmuted' && !muted);
  const untilMs = Date.now() + HOUR_MS;
  muteFlags.write(row.id, {untilMs});
  expect((await remote.waitForMessage('mute')).untilMs).toBe(untilMs - hostSnapshots.read('box')!.offsetMs);
  expect(['seen', 'mute', 'unmute'].map((type) => remote.received(type).length)).toEqual([1, 1, 1]);
});

test('a mute that is taken back at once stays off, and one that a connection lost is sent again', async () => {
  const {remote, hosts} = await startClient();
  const sessions = [aSharedSession()];
  remote.send('snapshot', {sessions});
  const {id} = await rowWhere(({host}) => host);
  muteFlags.write(id, {untilMs: null});
  await remote.waitForMessage('mute');
  muteFlags.remove(id);
  await remote.waitForMessage('unmute');

  muteFlags.write(id, {untilMs: null});
  await remote.waitForMessage('mute', 1);
  remote.socket.destroy();
  const again = await hosts[0].accept();
  again.send('snapshot', {sessions});
  expect(await again.waitForMessage('mute')).toMatchObject({session: 'claude-1', untilMs: null});
});

test('a snapshot that is damaged, or that a former sidecar overwrote, is written again', async () => {
  const {remote} = await startClient();
  remote.send('snapshot', {sessions: [aSharedSession({state: 'idle'})]});
  await remote.waitForMessage('claim');
  const snapshot = await waitFor(
    () => hostSnapshots.read('box')?.fault === null && hostSnapshots.read('box'),
  );
  const former = {
    ...snapshot,
    sidecar: {...snapshot.sidecar, pid: process.ppid},
    fault: 'The connection was closed.',
  };

  for (const content of ['{', JSON.stringify({version: 1, value: former})]) {
    fs.writeFileSync(hostSnapshots.fileOf('box'), content);
    fs.utimesSync(hostSnapshots.fileOf('box'), 1, 1);
    remote.send('heartbeat');
    expect(await rowWhere(({state}) => state === 'idle')).toMatchObject({unreachable: false});
  }
});

test('rows are unreachable once a frozen sidecar has missed two heartbeats', async () => {
  const {remote, sandbox} = await startClient();
  remote.send('snapshot', {sessions: [aSharedSession({state: 'idle'})]});
  await rowWhere(({state}) => state === 'idle');
  const file = sandbox.write(pidfile.file(), '');
  onTestFinished(() => void vi.useRealTimers());
  vi.setSystemTime(Date.now() + MINUTE_MS);
  expect(readBoard().sessions).toMatchObject([{state: 'unknown', unreachable: true}]);
  fs.utimesSync(file, new Date(), new Date());
  expect(readBoard().sessions).toMatchObject([{state: 'idle'}]);
});

test('strict privacy here stores none of the text that a host sends', async () => {
  const {remote} = await startClient({settings: {privacy: 'strict'}});
  const secret = {detail: 'secret', title: 'secret', requests: [aRequest({command: 'secret'})]};
  remote.send('snapshot', {sessions: [asking(secret)]});
  expect(allow(await rowWhere(({state}) => state === 'approval'))).toBe('refused');
  expect(fs.readFileSync(hostSnapshots.fileOf('box'), 'utf8')).not.toContain('secret');
});

test('with approvals off here, no request of a host is answerable', async () => {
  const {remote} = await startClient({settings: {approvals: {enabled: false}}});
  remote.send('snapshot', {sessions: [asking()]});
  expect(allow(await rowWhere(({state}) => state === 'approval'))).toBe('refused');
});

test('sessions that add up past the limit end the connection', async () => {
  const {remote} = await startClient();
  const many = (prefix) => Array.from({length: 600}, (_, index) => aSharedSession({id: `${prefix}${index}`}));
  remote.send('snapshot', {sessions: many('a')});
  remote.send('change', {sessions: many('b')});
  await noteWith('more than the limit of 1000 sessions');
});

test("a host's folder is never read here", async () => {
  const {remote, sandbox} = await startClient();
  const cwd = path.dirname(sandbox.write('here/.bellboard.json', {label: 'local', quiet: true}));
  sandbox.write('here/.git/HEAD', 'ref: refs/heads/local\n');
  remote.send('snapshot', {sessions: [aSharedSession({cwd})]});
  expect(await rowWhere(({host}) => host)).toMatchObject({
    project: 'billing-api',
    branch: null,
    quiet: false,
  });
});

test('a deleted snapshot comes back, one of a dead sidecar is unreachable, and a removed host leaves', async () => {
  const {remote, sandbox, service} = await startClient();
  remote.send('snapshot', {sessions: [aSharedSession({state: 'idle'})]});
  await rowWhere(({state}) => state === 'idle');
  hostSnapshots.remove('box');
  remote.send('heartbeat');
  await rowWhere(({state}) => state === 'idle');

  const ended = sandbox.run(process.execPath, ['-e', '0']);
  await ended;
  hostSnapshots.write('box', {
    ...hostSnapshots.read('box')!,
    sidecar: {pid: ended.pid, start: null, domain: null},
  });
  expect(readBoard().sessions).toMatchObject([{state: 'unknown', unreachable: true}]);

  sandbox.configure({});
  await waitFor(() => remote.socket.closed && hostSnapshots.keys().length === 0);
  expect(service.isBusy?.()).toBe(false);
});
