import fs from 'node:fs';
import fc from 'fast-check';
import {expect, onTestFinished, test, vi} from 'vitest';
import {
  decideReplyStatus,
  hasExpired,
  MOVED_ON,
  NOT_TAKEN,
  UNCONFIRMED,
} from '../../src/approvals/model/reply-status.ts';
import {
  inbox,
  listeners,
  listWaitingReplies,
  receipts,
  sendReply,
  sentReplies,
  takeReply,
  writeReceipt,
} from '../../src/approvals/replies.ts';
import {readBoard, readBoardAndCleanUp} from '../../src/sessions/board.ts';
import {holdClock} from '../support/clock.ts';
import {fakeClaude} from '../support/fake-claude.ts';
import {enterSandbox} from '../support/scratch.ts';

function begin() {
  const sandbox = enterSandbox();
  sandbox.configure({replies: {enabled: true}});
  const claude = fakeClaude(sandbox);
  claude.setStatus('idle');
  onTestFinished(() => void vi.useRealTimers());
  const row = () => readBoard().sessions[0];
  return {
    sandbox,
    claude,
    row,
    send: (text = 'a secret') => sendReply({...row(), whyNoReply: null}, {kind: 'text', text}, 'test'),
    outcomes: () => row().replies.map(({status, reason}) => reason ?? status),
    pass: (ms) => vi.setSystemTime(Date.now() + ms),
  };
}

test('only one deliverer can take a reply, which removes its text', () => {
  const {row, send, outcomes} = begin();
  holdClock();
  const id = send();
  expect(outcomes()).toEqual(['sending']);
  const [reply] = listWaitingReplies();
  const {conversationId} = row();
  expect([takeReply(reply, conversationId), takeReply(reply, conversationId)]).toEqual([true, false]);
  expect(inbox.keys()).toEqual([]);
  expect(fs.readFileSync(sentReplies.fileOf(id), 'utf8')).not.toContain('secret');
  writeReceipt(id, 'queued');
  expect(outcomes()).toEqual(['queued']);
  writeReceipt(id, 'delivered');
  expect(outcomes()).toEqual(['delivered']);
});

test('a reply for another conversation, a late one, and one from before the clock was set back are refused', () => {
  const {row, send, outcomes, pass} = begin();
  holdClock();
  const take = (conversationId) => takeReply(listWaitingReplies()[0], conversationId);
  send();
  expect(take('another')).toBe(false);
  pass(1);
  send();
  pass(5000);
  expect(take(row().conversationId)).toBe(false);
  send();
  pass(-2000);
  expect(take(row().conversationId)).toBe(false);
  expect(outcomes()).toEqual([MOVED_ON, NOT_TAKEN, NOT_TAKEN]);
  expect(row().replies[0].refusedAtMs).toBeGreaterThan(0);
});

test('a deliverer that dies after taking a reply, or while it is queued, leaves it unconfirmed', async () => {
  const {sandbox, row, send, outcomes, pass} = begin();
  holdClock();
  const id = send();
  takeReply(listWaitingReplies()[0], row().conversationId);
  pass(14_000);
  expect(outcomes()).toEqual(['sending']);
  pass(1000);
  expect(outcomes()).toEqual([UNCONFIRMED]);

  const ended = sandbox.run(process.execPath, ['-e', '0']);
  await ended;
  receipts.write(id, {status: 'queued', reason: null, pid: ended.pid});
  expect(outcomes()).toEqual([UNCONFIRMED]);
});

test('text that nobody took is removed when it expires, and at once under strict privacy', () => {
  const {sandbox, send, outcomes, pass} = begin();
  send();
  readBoardAndCleanUp();
  expect(inbox.keys()).toHaveLength(1);
  pass(6000);
  readBoardAndCleanUp();
  expect([inbox.keys(), outcomes()]).toEqual([[], [NOT_TAKEN]]);

  send();
  sandbox.write(inbox.fileOf('damaged'), '{"a secret');
  sandbox.configure({replies: {enabled: true}, privacy: 'strict'});
  readBoardAndCleanUp();
  expect(inbox.keys()).toEqual([]);
  pass(61 * 60_000);
  readBoardAndCleanUp();
  expect([sentReplies.keys(), receipts.keys()]).toEqual([[], []]);
});

test('an empty or huge reply, and one that the session cannot take, are refused without storing the text', () => {
  const {row, send, outcomes, pass} = begin();
  send(' \n');
  pass(1);
  send('x'.repeat(100_001));
  pass(1);
  sendReply(row(), {kind: 'text', text: 'hello'}, 'test');
  expect(outcomes()).toEqual(['The reply is empty.', expect.stringContaining('Shorten'), row().whyNoReply]);
  expect(inbox.keys()).toEqual([]);
});

test('the row says why it takes no reply', () => {
  const {sandbox, row} = begin();
  expect(row().whyNoReply).toContain('is not installed');
  sandbox.write('.claude/skills/bellboard/bellboard.json', {});
  expect(row().whyNoReply).toContain('/reload-plugins');
  sandbox.write('.claude/settings.json', {disableAllHooks: true});
  expect(row().whyNoStop).toMatch(/"disableAllHooks" in .*settings.json forbids/);
  sandbox.configure({});
  expect(row().whyNoReply).toContain('`bellboard setup --reply` turns them on');
  sandbox.configure({replies: {enabled: true}, privacy: 'strict'});
  expect(row().whyNoReply).toContain('strict privacy');
});

test.each([
  ['auto', null],
  ['manual', "Only Esc in Claude Code's terminal stops /compact."],
])('a stop is offered only for a compaction that is part of a turn: %s', async (trigger, whyNoStop) => {
  const {claude, row} = begin();
  listeners.write(String(row().pid), {pid: process.pid, repliedAtMs: null});
  claude.setStatus('busy');
  await claude.hook('PreCompact', {trigger});
  expect(row()).toMatchObject({state: 'compacting', whyNoReply: null, whyNoStop});
});

test('a reply is shown as not sent only when no deliverer may take it any more', () => {
  fc.assert(
    fc.property(fc.integer({min: -20_000, max: 20_000}), fc.boolean(), (nowMs, isWaiting) => {
      const inputs = {sentAtMs: 0, isWaiting, receipt: undefined, isDelivererGone: false, nowMs};
      const {status, reason, changesAtMs} = decideReplyStatus(inputs);
      if (reason === NOT_TAKEN) return isWaiting && hasExpired(0, nowMs);
      return status === 'refused' || changesAtMs > nowMs;
    }),
    {seed: 1},
  );
});
