import {expect, test} from 'vitest';
import {inbox, receipts, sendReply} from '../../../../src/approvals/replies.ts';
import {readBoard} from '../../../../src/sessions/board.ts';
import {holdClock} from '../../../support/clock.ts';
import {waitFor} from '../../../support/wait.ts';
import {startFakeDaemon} from '../fake-daemon.ts';
import {enterStage, THREAD} from '../stage.ts';

async function connect(enabled = true) {
  const stage = enterStage('daemon');
  stage.sandbox.configure({replies: {enabled}});
  const daemon = await startFakeDaemon(stage.sandbox);
  daemon.methods['thread/turns/list'] = () => ({data: [{id: 't1', status: 'completed'}]});
  daemon.addThread(THREAD);
  stage.hook('UserPromptSubmit');
  await stage.connect();
  await waitFor(() => stage.row().whyNoReply === null);

  function send(text, fields = {}) {
    const id = sendReply(
      {...readBoard().sessions[0], whyNoReply: null},
      {kind: 'text', text, ...fields},
      'board',
    );
    return (status) =>
      waitFor(
        () => receipts.read(id)?.status === status && receipts.read(id),
        () => JSON.stringify(receipts.read(id)),
      );
  }

  async function setStatus(type) {
    daemon.notify('thread/status/changed', {threadId: THREAD, status: {type}});
    await daemon.settle();
  }

  const prompts = () =>
    daemon.received.filter(({method}) => method === 'turn/start').map(({params}) => params.input[0].text);
  return {stage, daemon, send, setStatus, prompts};
}

test('a second reply waits although the daemon has not reported the first turn yet', async () => {
  const {send, setStatus, prompts} = await connect();
  holdClock();
  await send('/src/main.ts is wrong')('delivered');
  const second = send('second');
  await second('queued');
  await setStatus('active');
  expect(prompts()).toEqual(['/src/main.ts is wrong']);
  await setStatus('idle');
  await second('delivered');
});

test('a reply that the daemon refuses does not hold up the next', async () => {
  const {daemon, send} = await connect();
  daemon.methods['turn/start'] = ({input}: any = {}) => input[0].text !== 'first' && {};
  const [first, second] = [send('first'), send('second')];
  expect((await first('refused')).reason).toContain('Codex refused it');
  await second('delivered');
});

test('a reply whose call gets no answer is reported as unconfirmed', async () => {
  const {daemon, send, prompts} = await connect();
  daemon.methods['turn/start'] = () => (daemon.disconnect(), {});
  expect((await send('lost')('refused')).reason).toContain('did not confirm');
  expect(prompts()).toEqual(['lost']);
});

test.each([
  ['the thread closes', ({daemon}) => daemon.notify('thread/closed', {threadId: THREAD})],
  ['the connection ends', ({daemon}) => daemon.disconnect()],
  ['replies are switched off', ({stage}) => stage.sandbox.configure({})],
])('a queued reply is refused when %s', async (_, act) => {
  const connected = await connect();
  await connected.setStatus('active');
  const receipt = connected.send('waiting');
  await receipt('queued');
  act(connected);
  await receipt('refused');
  expect(connected.prompts()).toEqual([]);
});

test('a reply that waited is sent after an error, although the daemon first lists the turn as interrupted', async () => {
  const {daemon, send, setStatus} = await connect();
  await setStatus('active');
  const receipt = send('waiting');
  await receipt('queued');
  const statuses = ['interrupted'];
  daemon.methods['thread/turns/list'] = () => ({data: [{id: 't1', status: statuses.shift() ?? 'failed'}]});
  await setStatus('systemError');
  await receipt('delivered');
});

test('a reply for an earlier turn is refused', async () => {
  const {send, prompts} = await connect();
  expect((await send('Continue', {episode: 'earlier'})('refused')).reason).toContain('another turn');
  expect(prompts()).toEqual([]);
});

test('a stop that was sent before the running turn began interrupts nothing', async () => {
  const {stage, daemon, setStatus} = await connect();
  holdClock();
  const sentAtMs = Date.now() - 1;
  await setStatus('active');
  inbox.write('late', {
    id: 'late',
    sessionId: stage.row().id,
    conversationId: THREAD,
    sentAtMs,
    content: {kind: 'stop'},
  });
  expect((await waitFor(() => receipts.read('late'))).reason).toContain('another turn');
  expect(daemon.received.map(({method}) => method)).not.toContain('turn/interrupt');
});

test('with replies off, a reply that is stored all the same is refused', async () => {
  const {send, prompts} = await connect(false);
  expect((await send('hello')('refused')).reason).toContain('are off');
  expect(prompts()).toEqual([]);
});
