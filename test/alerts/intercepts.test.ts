import {expect, onTestFinished, test, vi} from 'vitest';
import {Holds} from '../../src/alerts/intercepts.ts';
import {Prober} from '../../src/alerts/presence/prober.ts';
import {intercepts} from '../../src/approvals/intercepts.ts';
import {aRequest, aSession} from '../support/builders.ts';
import {enterSandbox} from '../support/scratch.ts';

const AT_BOARD = {away: null, locked: false, inputAtMs: null, atBoard: true, watching: new Map()};

/** A subagent's request, and probes that take these lengths of time. The one after them hangs. */
function begin(lengthsMs) {
  enterSandbox();
  vi.useFakeTimers({now: 10_000});
  onTestFinished(() => void vi.useRealTimers());
  const request = aRequest({subagent: 'Explore', openedAtMs: Date.now()});
  const sessions = [aSession({requests: [request]})];
  const keeper = new Holds();
  const think = (where?) => prober.want(keeper.update(sessions, where));
  const prober = new Prober(async () => {
    await new Promise((resolve) => setTimeout(resolve, lengthsMs.shift() ?? 4000));
    think(AT_BOARD);
  });
  think();
  const isHeld = () => {
    const lease = intercepts.read();
    return lease?.verdicts[request.id] === true && Date.now() < lease.untilMs;
  };
  return {keeper, sessions, think, isHeld};
}

test('a request is let go within a second of the start of a probe that hangs', async () => {
  const {isHeld} = begin([50]);
  await vi.advanceTimersByTimeAsync(500);
  expect(isHeld()).toBe(true);
  await vi.advanceTimersByTimeAsync(1000);
  expect(isHeld()).toBe(false);
});

test('a change on the board does not prolong a hold while the probe hangs', async () => {
  const {sessions, think, isHeld} = begin([50]);
  sessions[0].requests.push(aRequest({id: 'other', subagent: 'Plan', openedAtMs: Date.now()}));
  await vi.advanceTimersByTimeAsync(1200);
  sessions[0].requests.pop();
  think();
  await vi.advanceTimersByTimeAsync(300);
  expect(isHeld()).toBe(false);
});

test('slow probes keep a request held without a gap', async () => {
  const {isHeld} = begin([50, 750, 900, 50, 750]);
  for (let elapsedMs = 0; elapsedMs < 3500; elapsedMs += 50) {
    await vi.advanceTimersByTimeAsync(50);
    expect(isHeld()).toBe(true);
  }
});

test('stopping lets go at once, and renews nothing', async () => {
  const {keeper} = begin([50]);
  await vi.advanceTimersByTimeAsync(50);
  keeper.stop();
  await vi.advanceTimersByTimeAsync(400);
  expect(intercepts.read()).toMatchObject({untilMs: 0, verdicts: {}});
});
