import fs from 'node:fs/promises';
import path from 'node:path';
import {expect, test} from 'vitest';
import {deliverAll, session} from '../../../../src/agents/claude/plugin/deliver.ts';
import {MOVED_ON, NEW_TURN, NOT_TAKEN} from '../../../../src/approvals/model/reply-status.ts';
import {inbox, putInInbox, receipts} from '../../../../src/approvals/replies.ts';
import {holdClock} from '../../../support/clock.ts';
import {enterSandbox} from '../../../support/scratch.ts';
import {waitFor} from '../../../support/wait.ts';

function begin() {
  const sandbox = enterSandbox();
  holdClock();
  const settingsFile = sandbox.configure('// Mine.\n{"replies": {"enabled": true,},}');
  const context = {
    folder: path.join(sandbox.state, 'replies'),
    settingsFile,
    launcherFile: '',
    pid: 7,
    delivererPid: 8,
  };
  const received: string[] = [];

  /** A stand-in for Claude Code. From its call number `diesAt` on, no call happens or returns. */
  function createEngine(diesAt = Infinity): any {
    let calls = 0;
    const engine = {isDead: false};
    const mortal =
      (call) =>
      (...args) => {
        engine.isDead ||= ++calls >= diesAt;
        return engine.isDead ? new Promise(() => {}) : Promise.resolve(call(...args));
      };
    return Object.assign(engine, {
      session: {id: mortal(() => 'conversation')},
      prompt: {submit: mortal(({text}) => (received.push(text), {}))},
      turn: {abort: mortal(() => received.push('stop'))},
      clock: {sleep: () => new Promise(() => {})},
      fs: {
        list: mortal((folder) => fs.readdir(folder, {withFileTypes: true})),
        read: mortal((file) => fs.readFile(file, 'utf8')),
        write: mortal((file, text) => sandbox.write(file, text)),
        rename: mortal(fs.rename),
        remove: mortal(fs.unlink),
      },
    });
  }

  function put(id, fields = {}) {
    const reply = {id, sessionId: 'claude-7-1-2', conversationId: 'conversation', sentAtMs: Date.now()};
    putInInbox({...reply, content: {kind: 'text', text: id}, ...fields}, null);
  }

  return {
    sandbox,
    received,
    createEngine,
    put,
    deliver: (engine = createEngine()) => deliverAll(engine, context),
  };
}

test('a plugin that is killed at any step never delivers a reply twice, and never claims a false delivery', async () => {
  const {received, createEngine, put, deliver} = begin();
  for (let step = 1, isKilled = true; isKilled; step++) {
    const id = `reply-${step}`;
    put(id);
    const engine = createEngine(step);
    void deliver(engine);
    await waitFor(() => engine.isDead || receipts.read(id));
    isKilled = engine.isDead;
    const wasTaken = !inbox.read(id);
    await deliver();
    if (!wasTaken) await waitFor(() => receipts.read(id));
    const count = received.filter((text) => text === id).length;
    expect(['0 unconfirmed', '1 unconfirmed', '1 delivered']).toContain(
      `${count} ${receipts.read(id)?.status ?? 'unconfirmed'}`,
    );
  }
  expect(received.length).toBeGreaterThan(3);
});

test('a reply that starts with a path is refused with a remedy, and not as an unknown command', async () => {
  const {received, put, deliver} = begin();
  put('path', {content: {kind: 'text', text: '/etc/hosts is wrong'}});
  await deliver();
  expect((await waitFor(() => receipts.read('path'))).reason).toContain('Put a word before it');
  expect(received).toEqual([]);
});

test('of two plugins that look at once, one delivers', async () => {
  const {received, put, deliver} = begin();
  put('once');
  await Promise.all([deliver(), deliver()]);
  await waitFor(() => receipts.read('once'));
  expect(received).toEqual(['once']);
});

test("it refuses what is late or outdated, and leaves other sessions' replies and damaged files alone", async () => {
  const {sandbox, received, put, deliver} = begin();
  put('late', {sentAtMs: Date.now() - 5000});
  put('moved', {conversationId: 'earlier'});
  put('stop', {content: {kind: 'stop'}});
  put('tap', {content: {kind: 'text', text: 'Continue', episode: 'done-1'}});
  put('other', {sessionId: 'claude-77-1-2'});
  sandbox.write(inbox.fileOf('damaged'), '{');
  Object.assign(session, {turnId: 'next', turnStartedAtMs: Date.now() + 1});
  await deliver();
  const reasons = ['late', 'moved', 'stop', 'tap'].map((id) => receipts.read(id).reason);
  expect(reasons).toEqual([NOT_TAKEN, MOVED_ON, NEW_TURN, NEW_TURN]);
  expect([received, inbox.keys()]).toEqual([[], ['damaged', 'other']]);
});

test.each([{}, {replies: {enabled: true}, privacy: 'strict'}])(
  'it delivers nothing with the settings %j',
  async (settings) => {
    const {sandbox, received, put, deliver} = begin();
    sandbox.configure(settings);
    put('off');
    await deliver();
    expect([received, receipts.read('off').status]).toEqual([[], 'refused']);
  },
);
