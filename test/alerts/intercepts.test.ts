import {expect, onTestFinished, test, vi} from 'vitest';
import {Interceptor} from '../../src/alerts/intercepts.ts';
import {Prober} from '../../src/alerts/prober.ts';
import {intercepts} from '../../src/approvals/intercepts.ts';
import {enterPlatform} from '../device/desktop/support.ts';
import {aRequest, aSession} from '../support/builders.ts';

const AT_BOARD = {away: null, locked: false, inputAtMs: null, atBoard: true, watching: new Map()};

/** A subagent's request, and probes that take these lengths of time. The one after them hangs. */
function begin(lengthsMs, enter = () => enterPlatform('linux')) {
  enter();
  vi.useFakeTimers({now: 10_000});
  onTestFinished(() => void vi.useRealTimers());
  const request = aRequest({subagent: 'Explore', openedAtMs: Date.now()});
  const sessions = [aSession({requests: [request]})];
  const interceptor = new Interceptor();
  const decide = (user?) => prober.schedule(interceptor.update(sessions, user));
  const prober = new Prober(async () => {
    await new Promise((resolve) => setTimeout(resolve, lengthsMs.shift() ?? 4000));
    decide(AT_BOARD);
  });
  decide();
  const isIntercepted = () => {
    const lease = intercepts.read();
    return lease?.verdicts[request.id] === true && Date.now() < lease.untilMs;
  };
  return {interceptor, sessions, decide, isIntercepted};
}

test('a request is let go within a second of the start of a probe that hangs', async () => {
  const {isIntercepted} = begin([50]);
  await vi.advanceTimersByTimeAsync(500);
  expect(isIntercepted()).toBe(true);
  await vi.advanceTimersByTimeAsync(1000);
  expect(isIntercepted()).toBe(false);
});

test('a change on the board does not prolong an intercept while the probe hangs', async () => {
  const {sessions, decide, isIntercepted} = begin([50]);
  sessions[0].requests.push(aRequest({id: 'other', subagent: 'Plan', openedAtMs: Date.now()}));
  await vi.advanceTimersByTimeAsync(1200);
  sessions[0].requests.pop();
  decide();
  await vi.advanceTimersByTimeAsync(300);
  expect(isIntercepted()).toBe(false);
});

test('slow probes keep a request intercepted without a gap', async () => {
  const {isIntercepted} = begin([50, 750, 900, 50, 750]);
  for (let elapsedMs = 0; elapsedMs < 3500; elapsedMs += 50) {
    await vi.advanceTimersByTimeAsync(50);
    expect(isIntercepted()).toBe(true);
  }
});

test('stopping lets go at once, and renews nothing', async () => {
  const {interceptor} = begin([50]);
  await vi.advanceTimersByTimeAsync(50);
  interceptor.stop();
  await vi.advanceTimersByTimeAsync(400);
  expect(intercepts.read()).toMatchObject({untilMs: 0, verdicts: {}});
});

test.each([
  ['darwin', {}],
  ['linux', {WSL_DISTRO_NAME: 'Ubuntu'}],
])(
  'on %s %o, slow probes keep a request intercepted, and a probe that hangs lets it go',
  async (platform, env) => {
    const {isIntercepted} = begin([1200, 3500, 1200, 60_000], () => enterPlatform(platform, env));
    await vi.advanceTimersByTimeAsync(1200);
    for (let elapsedMs = 0; elapsedMs < 8000; elapsedMs += 100) {
      expect(isIntercepted()).toBe(true);
      await vi.advanceTimersByTimeAsync(100);
    }
    await vi.advanceTimersByTimeAsync(4000);
    expect(isIntercepted()).toBe(false);
  },
);

test('repeated probes keep their shortest pause, and one that a decision waits for comes at once', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  let count = 0;
  const prober = new Prober(
    async () => {
      count++;
      prober.schedule(1000);
    },
    () => 2000,
  );
  prober.schedule(0);
  await vi.advanceTimersByTimeAsync(9000);
  expect(count).toBe(5);
  prober.schedule(0);
  expect(count).toBe(6);
});
