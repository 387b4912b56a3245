import {expect, onTestFinished, test, vi} from 'vitest';
import {listWaitingReplies} from '../../../src/approvals/replies.ts';
import {HOUR_MS, MINUTE_MS} from '../../../src/core/time.ts';
import {composePush} from '../../../src/device/phone/compose.ts';
import {sendTappedReply} from '../../../src/device/phone/tapped-reply.ts';
import {aBoard, aSession} from '../../support/builders.ts';
import {startPhoneLoop} from '../../support/phone-loop.ts';
import {enterSandbox} from '../../support/scratch.ts';
import {waitFor} from '../../support/wait.ts';
import {startFakeNtfy} from './fake-ntfy.ts';

const REPLIES_ON = {settings: {replies: {enabled: true}}};
const BOTH_ON = {replies: {enabled: true}, phone: {approvals: true}};
const TURN = {durationMs: 10 * MINUTE_MS, filesWritten: 0, prompted: true};

const finished = (fields = {}) =>
  aSession({
    state: 'done',
    unseen: true,
    sinceMs: Date.now(),
    turn: TURN,
    conversationId: 'c1',
    whyNoReply: null,
    ...fields,
  });
const alertFor = (session): any => ({
  key: 'k',
  level: 'done',
  title: '',
  body: '',
  session,
  takesReply: true,
});

async function setUp(phone = {}) {
  const ntfy = await startFakeNtfy(enterSandbox());
  onTestFinished(() => void vi.useRealTimers());
  const loop = startPhoneLoop({
    enabled: true,
    server: ntfy.url,
    topic: 'bb-push-test',
    approvals: true,
    ...phone,
  });
  const show = (sessions) => loop.show(sessions, REPLIES_ON);
  /** Waits for the tap's reply, and gives the session a receipt for it. */
  async function receive(session, status, reason = null) {
    const reply = await waitFor(() => listWaitingReplies()[0]);
    show({...session, replies: [{id: reply.id, kind: 'text', status, reason}]});
    return reply;
  }
  return {ntfy, loop, show, receive};
}

test.each(['done', 'error'])(
  'a push for %s offers the replies, and only the first tap sends one',
  async (state) => {
    const {ntfy, show, receive} = await setUp({replies: ['Continue', 'Run the tests']});
    const session = finished({state});
    show(session);
    const push = await ntfy.waitForButtons('');
    ntfy.post(push, 'Continue');
    ntfy.tap(push, 'Run the tests');
    ntfy.tap(push, 'Continue');
    const reply = await receive(session, 'delivered');
    expect(reply).toMatchObject({conversationId: 'c1', content: {text: 'Run the tests', episode: 'e1'}});
    expect(await ntfy.waitForOutcome(push)).toBe('Your reply was sent: Run the tests');
    expect(listWaitingReplies()).toHaveLength(1);
  },
);

test('a reply that the agent refuses stays on the phone with the reason', async () => {
  const {ntfy, show, receive} = await setUp({detail: 'full'});
  const session = finished();
  show(session);
  ntfy.tap(await ntfy.waitForButtons(''), 'Continue');
  await receive(session, 'refused', 'Codex refused it.');
  await waitFor(() => ntfy.showing()[0]?.message === 'Your reply failed. Codex refused it.');
  expect(ntfy.cleared).toEqual([]);
});

test('a new sidecar renews the buttons of an old push, without a second notification', async () => {
  const {ntfy, loop, show, receive} = await setUp();
  const session = finished();
  show(session);
  const first = await ntfy.waitForButtons('');
  vi.setSystemTime(Date.now() + HOUR_MS);
  show(session);
  await loop.restart(session);
  show(session);
  const second = await ntfy.waitForButtons('', first);
  expect(second.sequence_id).toBe(first.sequence_id);
  ntfy.tap(second, 'Continue');
  await receive(session, 'delivered');
});

test('a session that takes no reply, and a limit that stopped several, get no buttons', async () => {
  const {ntfy, show} = await setUp();
  const limited = ['a', 'b'].map((id) => finished({id, state: 'error', limited: true}));
  show([finished({whyNoReply: 'No plugin.'}), ...limited]);
  await waitFor(() => ntfy.messages.length === 2);
  expect(ntfy.messages.map(({actions}) => actions)).toEqual([undefined, undefined]);
});

test.each([
  [BOTH_ON, ['Continue']],
  [{...BOTH_ON, replies: {enabled: false}}, []],
  [{...BOTH_ON, phone: {approvals: false}}, []],
  [{...BOTH_ON, privacy: 'strict'}, []],
])('with %j the buttons are %j', (settings, labels) => {
  const {choices} = composePush(alertFor(finished()), undefined, aBoard({settings}));
  expect(choices.map(({label}) => label)).toEqual(labels);
});

test.each([
  ['another conversation', {conversationId: 'c2'}, BOTH_ON, false],
  ['another turn', {episode: 'e2'}, BOTH_ON, false],
  ['has ended', {id: 'other'}, BOTH_ON, false],
  ['muted', {muted: true}, BOTH_ON, false],
  ['no longer offer', {}, {...BOTH_ON, phone: {approvals: false}}, false],
  ['too old', {}, BOTH_ON, true],
])('a tap sends nothing: %s', async (reason, fields, settings, isLate) => {
  enterSandbox();
  const board = aBoard({settings, sessions: [finished(fields)]});
  const choice = {label: 'Continue', reply: 'Continue'};
  expect((await sendTappedReply(() => board, alertFor(finished()), choice, isLate)).message).toContain(
    reason,
  );
  expect(listWaitingReplies()).toEqual([]);
});
