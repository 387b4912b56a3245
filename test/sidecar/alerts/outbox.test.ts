import {expect, onTestFinished, test, vi} from 'vitest';
import {Outbox} from '../../../src/sidecar/alerts/outbox.ts';
import {readLog} from '../../../src/store/log.ts';
import {enterSandbox} from '../../support/scratch.ts';

const alert = (key): any => ({key, session: null});

/** An outbox whose sound never returns. */
function createOutbox() {
  const done = [];
  const banner = {
    send: async ({key}) => void done.push(key),
    withdraw: async (key) => void done.push(`-${key}`),
  };
  const sound = {...banner, send: () => new Promise<void>(() => {})};
  return {
    done,
    outbox: new Outbox(
      (name) => ({banner, sound})[name],
      () => done.push('recorded'),
    ),
  };
}

test('an alert that is withdrawn before its turn is never sent', async () => {
  const {outbox, done} = createOutbox();
  outbox.send('banner', alert('a'));
  outbox.withdraw('banner', 'a');
  await outbox.drain();
  expect(done).toEqual(['-a', 'recorded']);
});

test("a session's next alert follows the withdrawal of its last", async () => {
  const {outbox, done} = createOutbox();
  outbox.withdraw('banner', 'a');
  outbox.send('banner', alert('a'));
  await outbox.drain();
  expect(done).toEqual(['-a', 'a', 'recorded']);
});

test('a withdrawal waits for the alert that is being sent', async () => {
  const done = [];
  const banner = {
    async send({key}) {
      outbox.withdraw('banner', key);
      await new Promise(setImmediate);
      done.push(key);
    },
    withdraw: async (key) => void done.push(`-${key}`),
  };
  const outbox = new Outbox(
    () => banner,
    () => {},
  );
  outbox.send('banner', alert('a'));
  await outbox.drain();
  expect(done).toEqual(['a', '-a']);
});

test('a channel that hangs holds up no other, and is given up on', async () => {
  enterSandbox();
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const {outbox, done} = createOutbox();
  outbox.send('sound', alert('a'));
  outbox.send('banner', alert('a'));
  await vi.advanceTimersByTimeAsync(1);
  expect(done).toEqual(['a']);
  await vi.advanceTimersByTimeAsync(20_000);
  expect(done).toEqual(['a', 'recorded']);
  expect(readLog()).toMatchObject([{kind: 'fault', text: 'sound: it did not answer in time'}]);
});
