import {describe, expect, onTestFinished, test} from 'vitest';
import {inbox, listWaitingReplies, receipts, sendReply} from '../../src/approvals/replies.ts';
import {HOUR_MS} from '../../src/core/time.ts';
import {createReplyServer} from '../../src/hosts/server/replies.ts';
import {startHosts} from '../../src/hosts/service.ts';
import {readBoard, watchBoard} from '../../src/sessions/board.ts';
import {aBoard, aSession} from '../support/builders.ts';
import {fakeClaude} from '../support/fake-claude.ts';
import {aSharedSession, createFakeHost} from '../support/fake-host.ts';
import {enterSandbox} from '../support/scratch.ts';
import {startStream} from '../support/stream.ts';
import {waitFor} from '../support/wait.ts';

const READY = {conversationId: 'c1', whyNoReply: null, whyNoStop: null};
const HELLO = {kind: 'text', text: 'Hello'} as const;

const showBoard = () => JSON.stringify(readBoard().sessions);
const rowWhere = (holds) => waitFor(() => readBoard().sessions.find(holds), showBoard);
const waitForStatus = (id, status) =>
  waitFor(
    () => readBoard().sessions[0].replies.find((each) => each.id === id && each.status === status),
    showBoard,
  );

async function connect({enabled = true, session = aSharedSession(READY), atMs = Date.now()} = {}) {
  const sandbox = enterSandbox();
  const host = await createFakeHost(sandbox);
  sandbox.configure({hosts: {box: {command: host.command}}, replies: {enabled}});
  const service = startHosts({notify() {}} as any);
  const watcher = watchBoard((board) => service.update(board));
  onTestFinished(() => (watcher.stop(), service.stop()));
  const remote = await host.accept();
  remote.send('snapshot', {sessions: [session], atMs});
  return {host, remote, row: await rowWhere(({unreachable}) => !unreachable)};
}

describe('the client', () => {
  test("sends a reply once, with the host's ids and clock, and shows the host's receipts", async () => {
    const {remote, row} = await connect({atMs: Date.now() - HOUR_MS});
    const id = sendReply(row, {...HELLO, episode: row.episode}, 'board');
    const message = await remote.waitForMessage('reply');
    expect(message).toMatchObject({id, session: 'claude-1', conversationId: 'c1', content: {episode: 'e1'}});
    expect(message.expiresAtMs).toBeLessThan(Date.now() - HOUR_MS / 2);
    expect(inbox.keys()).toEqual([]);

    remote.send('receipt', {id: 'not-sent-to-it', status: 'delivered', reason: null});
    remote.send('receipt', {id, status: 'queued', reason: null});
    await waitForStatus(id, 'queued');
    remote.send('receipt', {id, status: 'refused', reason: '\u001B[31mNo.'});
    expect((await waitForStatus(id, 'refused')).reason).toBe('On @box: No.');
    expect(receipts.keys()).toEqual([id]);
    expect(remote.received('reply')).toHaveLength(1);
  });

  test('does not send a reply again after the link was lost, and says that it may have arrived', async () => {
    const {host, remote, row} = await connect();
    const id = sendReply(row, HELLO, 'board');
    await remote.waitForMessage('reply');
    remote.socket.destroy();
    expect((await waitForStatus(id, 'refused')).reason).toMatch(/was lost. The agent did not confirm it/);
    expect((await rowWhere(({unreachable}) => unreachable)).whyNoReply).toBe('@box is unreachable.');

    const second = await host.accept();
    second.send('snapshot', {sessions: [aSharedSession(READY)]});
    sendReply(await rowWhere(({unreachable}) => !unreachable), {kind: 'stop'}, 'board');
    expect((await second.waitForMessage('reply')).content).toEqual({kind: 'stop'});
  });

  test('refuses a reply for an earlier conversation or turn', async () => {
    const {remote, row} = await connect();
    const ids = [
      sendReply({...row, conversationId: 'earlier'}, HELLO, 'board'),
      sendReply(row, {...HELLO, episode: 'earlier'}, 'phone'),
    ];
    for (const id of ids) await waitForStatus(id, 'refused');
    expect(remote.received('reply')).toEqual([]);
  });

  test('forwards nothing while replies are off on this machine', async () => {
    const {remote, row} = await connect({enabled: false});
    const id = sendReply({...row, whyNoReply: null}, HELLO, 'board');
    expect((await waitForStatus(id, 'refused')).reason).toContain('Replies and stops are off');
    expect(remote.received('reply')).toEqual([]);
  });

  test('says to upgrade a host that does not know replies', async () => {
    const absent = {conversationId: undefined, whyNoReply: undefined, whyNoStop: undefined};
    const {row} = await connect({session: aSharedSession(absent)});
    expect(row.whyNoReply).toMatch(/^On @box: .*Upgrade/);
  });
});

describe('the server', () => {
  const board = aBoard({sessions: [aSession(READY)]});
  const message = {
    type: 'reply',
    id: 'a',
    session: 'claude-1',
    conversationId: 'c1',
    content: HELLO,
  } as const;

  function serve(whyNoReplies?) {
    enterSandbox();
    const sent = [];
    return {sent, ...createReplyServer((line) => sent.push(line), whyNoReplies)};
  }

  test.each([
    [{expiresAtMs: 1}, 'in time'],
    [{session: 'claude-2'}, 'has ended'],
    [{conversationId: 'c0'}, 'another conversation'],
    [{content: {...HELLO, episode: 'e0'}}, 'another turn'],
  ])('refuses a reply with %j', (fields, reason) => {
    const {sent, receive} = serve();
    receive(board, {...message, ...fields});
    expect(sent).toMatchObject([{id: 'a', status: 'refused', reason: expect.stringContaining(reason)}]);
    expect(listWaitingReplies()).toEqual([]);
  });

  test('takes an id once, and gives a receipt although the session has ended since', () => {
    const {sent, receive, reportReceipts} = serve();
    receive(board, message);
    expect(() => receive(board, message)).toThrow('was sent before');
    expect(listWaitingReplies()).toHaveLength(1);
    reportReceipts(aBoard());
    expect(sent).toMatchObject([{id: 'a', status: 'refused', reason: expect.stringContaining('has ended')}]);
    expect(listWaitingReplies()).toEqual([]);
  });

  test.each([
    [true, {CLAUDECODE: '1'}, 'started this stream'],
    [false, {}, 'Replies and stops are off'],
  ])('with replies.enabled %s and %j, `stream` takes no reply and no stop', async (enabled, env, reason) => {
    const sandbox = enterSandbox();
    sandbox.configure({replies: {enabled}});
    fakeClaude(sandbox);
    const stream = startStream(sandbox, env);
    const row = await stream.sessionWhere(({whyNoReply}) => whyNoReply.includes(reason));
    for (const text of ['Hello', null])
      expect((await stream.reply(row, text)('refused')).reason).toContain(reason);
    expect(listWaitingReplies()).toEqual([]);
  });
});
