import {PassThrough} from 'node:stream';
import {expect, onTestFinished, test} from 'vitest';
import {watchHostConversation} from '../../src/hosts/client/conversations.ts';
import {localId} from '../../src/hosts/model/localize.ts';
import {encodeLine, MAX_STREAM_BYTES} from '../../src/hosts/model/protocol.ts';
import {fitConversation} from '../../src/hosts/model/shared-conversation.ts';
import {createConversationServer} from '../../src/hosts/server/conversations.ts';
import {aBoard, aSession} from '../support/builders.ts';
import {fakeClaude} from '../support/fake-claude.ts';
import {aSharedSession, createFakeHost} from '../support/fake-host.ts';
import {enterSandbox} from '../support/scratch.ts';
import {startStream} from '../support/stream.ts';
import {waitFor} from '../support/wait.ts';

const saying = (text) => ({items: [{kind: 'message', text}], hasEarlier: false});

async function watchBox(session = aSharedSession({conversationId: 'c1'})) {
  const sandbox = enterSandbox();
  const host = await createFakeHost(sandbox);
  const hosts = {box: {command: host.command}};
  sandbox.configure({hosts});
  const results = [];
  function watch(turnCount) {
    const onChange = (result) => void results.push(result);
    const watcher = watchHostConversation('box', {
      sessionId: localId('box', session.id),
      turnCount,
      onChange,
    });
    onTestFinished(() => watcher.stop());
    return watcher;
  }
  const watcher = watch(3);
  const remote = await host.accept();
  remote.send('snapshot', {sessions: [session]});
  const waitForResult = (text) =>
    waitFor(
      () => JSON.stringify(results.at(-1)).includes(text),
      () => JSON.stringify(results),
    );
  return {sandbox, host, hosts, remote, watch, watcher, waitForResult};
}

test('a conversation is fetched while it is watched, over one connection, and reaches no file', async () => {
  const {sandbox, remote, watch, watcher, waitForResult} = await watchBox();
  const {id, ...asked} = await remote.waitForMessage('watch');
  expect(asked).toMatchObject({session: 'claude-1', turnCount: 3});
  remote.send('conversation', {id, conversation: saying('A private thought')});
  await waitForResult('A private thought');
  watcher.stop();
  expect(await remote.waitForMessage('unwatch')).toMatchObject({id});

  watch(6);
  expect(await remote.waitForMessage('watch', 1)).toMatchObject({turnCount: 6});
  expect(remote.received('claim')).toEqual([]);
  expect((await sandbox.run('grep', ['-rl', 'private thought', sandbox.root])).stdout).toBe('');
});

test('strict privacy on this machine ends the watch', async () => {
  const {sandbox, hosts, remote, waitForResult} = await watchBox();
  await remote.waitForMessage('watch');
  sandbox.configure({hosts, privacy: 'strict'});
  await waitForResult('strict privacy');
  await remote.waitForMessage('unwatch');
});

test('strict privacy on the host sends no conversation', async () => {
  const sandbox = enterSandbox();
  sandbox.configure({privacy: 'strict'});
  await fakeClaude(sandbox).prompt();
  const stream = startStream(sandbox);
  const {id: session} = await stream.sessionWhere(() => true);
  stream.send({type: 'watch', id: 'w', session, turnCount: 1});
  const {conversation} = await waitFor(() => stream.reports.find(({type}) => type === 'conversation'));
  expect(conversation).toEqual({problem: expect.stringMatching(/strict/i)});
});

test('a lost link is explained, and the watch resumes when it is back', async () => {
  const {host, remote, waitForResult} = await watchBox();
  await remote.waitForMessage('watch');
  remote.socket.destroy();
  await waitForResult('could not be fetched from @box');
  const second = await host.accept();
  second.send('snapshot', {sessions: [aSharedSession({conversationId: 'c1'})]});
  second.send('conversation', {id: (await second.waitForMessage('watch')).id, conversation: saying('Back')});
  await waitForResult('Back');
});

test('a host that cannot send conversations is not asked', async () => {
  const {remote, waitForResult} = await watchBox(aSharedSession({conversationId: undefined}));
  await waitForResult('Upgrade bellboard on @box');
  expect(remote.received('watch')).toEqual([]);
});

test('the server follows a session into its next conversation', () => {
  const watched = [];
  const server = createConversationServer(
    new PassThrough(),
    () => 0,
    ({conversationId}) => {
      watched.push(conversationId);
      return {stop: () => void watched.push(`stopped ${conversationId}`)};
    },
  );
  const boardWith = (conversationId) => aBoard({sessions: [aSession({conversationId})]});
  server.watch(boardWith('c1'), {type: 'watch', id: 'w', session: 'claude-1', turnCount: 1});
  server.update(boardWith('c1'));
  server.update(boardWith('c2'));
  server.stop();
  expect(watched).toEqual(['c1', 'stopped c1', 'c2', 'stopped c2']);
});

test('items are checked and cleaned, and the newest that fit a line are kept', () => {
  const tool = {kind: 'tool', tool: '\u001B[2JBash', summary: 'a\nb', status: 'done', changes: [], pid: 1};
  expect(fitConversation({items: [null, {kind: 'image'}, tool], hasEarlier: true})).toEqual({
    items: [{kind: 'tool', tool: 'Bash', summary: 'a b', status: 'done', changes: []}],
    hasEarlier: true,
  });

  const items = ['old', 'new'].map((name) => ({kind: 'message', text: name + '\u0001'.repeat(3e6)}));
  const conversation: any = fitConversation({items, hasEarlier: true});
  expect(conversation.items.map(({text}) => text.slice(0, 3))).toEqual(['The', 'new']);
  expect(encodeLine({type: 'conversation', atMs: 0, id: 'w', conversation}).length).toBeLessThan(
    MAX_STREAM_BYTES,
  );
});
