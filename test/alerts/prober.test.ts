import {expect, onTestFinished, test, vi} from 'vitest';
import {Prober} from '../../src/alerts/prober.ts';

/** A prober that gives the times of its probes, each of which takes `lengthMs` and asks for the next. */
function begin(intervalMs, lengthMs = 0) {
  vi.useFakeTimers({now: 0});
  onTestFinished(() => void vi.useRealTimers());
  const times = [];
  const prober = new Prober(async () => {
    times.push(Date.now());
    if (lengthMs > 0) await new Promise((resolve) => setTimeout(resolve, lengthMs));
    prober.schedule(intervalMs);
  });
  prober.schedule(intervalMs);
  return {prober, times};
}

test('nothing is probed while nothing wants it, even when the user moves', async () => {
  const {prober, times} = begin(Infinity);
  prober.noteUserMoved();
  prober.schedule(Infinity);
  await vi.advanceTimersByTimeAsync(3600_000);
  expect(times).toEqual([]);
});

test('a move brings the next probe forward, once the move is over', async () => {
  const {prober, times} = begin(60_000);
  await vi.advanceTimersByTimeAsync(1000);
  prober.noteUserMoved();
  prober.schedule(60_000);
  await vi.advanceTimersByTimeAsync(70_000);
  expect(times).toEqual([0, 1300, 61_300]);
});

test('slow probes do not pile up', async () => {
  const {prober, times} = begin(500, 3000);
  for (let count = 0; count < 20; count++) {
    prober.schedule(0);
    await vi.advanceTimersByTimeAsync(100);
  }
  await vi.advanceTimersByTimeAsync(5000);
  expect(times).toEqual([0, 3000, 6000]);
});
