import {afterEach, beforeEach, expect, test, vi} from 'vitest';
import {refusal, unreached} from '../../../src/device/phone/failure.ts';
import {createOutbox} from '../../../src/device/phone/outbox.ts';

const NOW = Date.UTC(2030, 0, 1, 22);
const MINUTE = 60_000;
const refused = (code) => refusal('host', Math.floor(code / 100), JSON.stringify({code}), NOW);

beforeEach(() => void vi.useFakeTimers({now: NOW}));
afterEach(() => void vi.useRealTimers());

test.each([
  [42_901, 5000],
  [42_908, 120 * MINUTE],
  [40_301, 5 * MINUTE],
])('after error %i, nothing at all is sent for %i ms', async (code, holdMs) => {
  const outbox = createOutbox(() => {});
  const perform = vi.fn().mockRejectedValueOnce(refused(code)).mockResolvedValue(undefined);
  const error = await outbox.add('first', true, perform);
  expect(await outbox.add('second', true, perform)).toBe(error);
  await vi.advanceTimersByTimeAsync(holdMs - 1);
  expect(perform).toHaveBeenCalledTimes(1);
  await vi.advanceTimersByTimeAsync(1);
  expect(perform).toHaveBeenCalledTimes(3);
});

test.each([40_101, 40_018])('a call that got error %i is never repeated', async (code) => {
  const perform = vi.fn().mockRejectedValue(refused(code));
  await createOutbox(() => {}).add('push', true, perform);
  await vi.advanceTimersByTimeAsync(3000 * MINUTE);
  expect(perform).toHaveBeenCalledTimes(1);
});

test.each([302, 404, 502])(
  'a push that got %i from something in front of ntfy is repeated',
  async (status) => {
    const perform = vi
      .fn()
      .mockRejectedValueOnce(refusal('host', status, '<html>', NOW))
      .mockResolvedValue(undefined);
    await createOutbox(() => {}).add('push', true, perform);
    await vi.advanceTimersByTimeAsync(MINUTE);
    expect(perform).toHaveBeenCalledTimes(2);
  },
);

test('the quota ends at midnight although the machine slept through it', async () => {
  const outbox = createOutbox(() => {});
  await outbox.add('push', true, () => Promise.reject(refused(42_908)));
  vi.setSystemTime(NOW + 121 * MINUTE);
  expect(await outbox.add('push', true, async () => {})).toBeUndefined();
});

test('through an outage, a push waits and goes first, while clears are bounded and expire', async () => {
  const outbox = createOutbox(() => {});
  const sent = [];
  let isDown = true;
  let attempts = 0;
  const add = (name, urgent) =>
    outbox.add(name, urgent, async () => {
      attempts++;
      if (isDown) throw unreached('host', 'down');
      sent.push(name);
    });
  await add('old clear', false);
  await vi.advanceTimersByTimeAsync(61 * MINUTE);
  expect(attempts).toBeLessThan(130);
  expect(vi.getTimerCount()).toBe(0);

  for (let index = 0; index < 500; index++) await add(`clear ${index}`, false);
  await add('push', true);
  isDown = false;
  await vi.advanceTimersByTimeAsync(MINUTE);
  expect([sent[0], sent.at(-1), sent.length]).toEqual(['push', 'clear 499', 200]);
});
