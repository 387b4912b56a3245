import fs from 'node:fs';
import path from 'node:path';
import {expect, onTestFinished, test, vi} from 'vitest';
import {HOUR_MS, MINUTE_MS, SECOND_MS} from '../../../src/core/time.ts';
import {readBoard} from '../../../src/sessions/board.ts';
import {recordLimitSamples} from '../../../src/usage/limits/accounts.ts';
import {refreshLimits} from '../../../src/usage/scan/jobs.ts';
import {createScanTrigger} from '../../../src/usage/scan/trigger.ts';
import {aBoard, aSession} from '../../support/builders.ts';
import {fakeClaude} from '../../support/fake-claude.ts';
import {ROOT} from '../../support/sandbox.ts';
import {enterSandbox, useSandbox} from '../../support/scratch.ts';
import {appendLines, aReply, aStatusInput, scanAll} from '../../support/usage.ts';
import {appendCommand} from '../../support/sidecar.ts';
import {waitFor} from '../../support/wait.ts';
import {USAGE_PARSERS} from '../../../src/agents/registry.ts';

function useFakeClock(toFake?) {
  vi.useFakeTimers({now: new Date(2027, 0, 2, 9), toFake});
  onTestFinished(() => void vi.useRealTimers());
}

const boardWith = (state, tokens) =>
  aBoard({sessions: [aSession({state, episode: state, context: {tokens}})]});

test('a board and the sidecar share scans, space them out, and start none while all is quiet', () => {
  enterSandbox();
  useFakeClock();
  const startMs = Date.now();
  const seconds = [];
  const triggers = [1, 2].map(() =>
    createScanTrigger(() => seconds.push((Date.now() - startMs) / SECOND_MS)),
  );
  const show = (board, forMs) => {
    for (const trigger of triggers) trigger.update(board);
    vi.advanceTimersByTime(forMs);
  };
  for (let tokens = 0; tokens < 10; tokens++) show(boardWith('working', tokens), 2 * SECOND_MS);
  show(boardWith('working', 9), 2 * MINUTE_MS);
  show(boardWith('done', 9), HOUR_MS);
  show(boardWith('done', 9), HOUR_MS);
  expect(seconds).toEqual([1, 16, 31, 91, 141]);
  expect(vi.getTimerCount()).toBe(0);
});

test('between readings a limit is an estimate; with too little evidence it is the last reading', async () => {
  const sandbox = enterSandbox();
  const [startMs, resetsAtMs] = [Date.now() - HOUR_MS, Date.now() + HOUR_MS];
  const play = (round) => {
    const readAtMs = startMs + round * MINUTE_MS;
    const samples = ['5h', '7d'].map((window): any => ({
      window,
      percent: 10 + 4 * round,
      readAtMs,
      resetsAtMs,
      hasReliableTime: true,
    }));
    recordLimitSamples('claude', path.join(sandbox.home, '.claude'), null, samples);
    appendLines(sandbox, '.claude/projects/p/s.jsonl', [aReply({input: 1e5}, {atMs: readAtMs + SECOND_MS})]);
    return scanAll();
  };
  await play(0);
  expect((await play(1)).limits[0]).toMatchObject({percent: 14, estimated: false});
  await play(2);
  const {limits, weeklyShares} = await play(3);
  expect(limits[0]).toMatchObject({percent: 26, estimated: true});
  expect(weeklyShares).toMatchObject([{percent: expect.closeTo(16)}]);
});

test('refreshes limits only in doubt and at work, every 5 minutes at most, and backs off', async () => {
  const sandbox = enterSandbox();
  useFakeClock(['Date']);
  const home = path.join(sandbox.home, '.claude');
  const oauthAccount = {accountUuid: 'a'};
  sandbox.write('.claude.json', {oauthAccount});
  sandbox.write('runs', '');
  const [name, script] =
    process.platform === 'win32'
      ? ['claude.cmd', '@cd /d %USERPROFILE%\r\n@echo %*>> runs\r\n@copy /y fetched .claude.json']
      : ['claude', '#!/bin/sh\necho "$@" >> ~/runs; cp ~/fetched ~/.claude.json'];
  sandbox.write(path.join(sandbox.bin, name), script, 0o755);
  const runsAfter = async (minutes, {points = 20, working = [home]} = {}) => {
    vi.setSystemTime(Date.now() + minutes * MINUTE_MS);
    const reading = {percent: 5, readAtMs: 0, resetsAtMs: Date.now() + HOUR_MS};
    await refreshLimits(USAGE_PARSERS, new Set(working), [
      {configDir: home, window: '5h', sample: reading, points, limitModel: {weights: {}, error: 0.1}},
    ]);
    return sandbox.read('runs').split('\n').length - 1;
  };
  expect([await runsAfter(0, {working: []}), await runsAfter(0, {points: 2})]).toEqual([0, 0]);
  expect([await runsAfter(0), await runsAfter(9), await runsAfter(1), await runsAfter(19)]).toEqual([
    1, 1, 2, 2,
  ]);
  const cached = {fetchedAtMs: Date.now(), accountUuid: 'a', utilization: {five_hour: {utilization: 9}}};
  sandbox.write('fetched', {oauthAccount, cachedUsageUtilization: cached});
  expect([await runsAfter(1), await runsAfter(4), await runsAfter(1)]).toEqual([3, 3, 4]);
  expect(sandbox.read('runs').replaceAll('"', '')).toContain('-p /usage --no-session-persistence');
});

test('the sidecar keeps the ledger, and alerts on a context that is nearly full', async () => {
  const sandbox = useSandbox();
  const command = appendCommand(sandbox.write('alerts', ''));
  sandbox.configure({alerts: {command, away: {notice: ['command']}}});
  const claude = fakeClaude(sandbox);
  const {sessionId} = claude;
  claude.append(aReply({input: 370_000}, {sessionId}));
  await sandbox.bellboard(['statusline'], {
    input: aStatusInput({session: sessionId, tokens: 370_000, percent: 93}),
  });
  await sandbox.bellboard(['away']);
  void sandbox.run(process.execPath, [`${ROOT}/dist/sidecar.cjs`]);
  expect(await waitFor(() => sandbox.read('alerts'))).toContain('proj is close to compaction');
  await waitFor(() => fs.existsSync(`${sandbox.state}/health/usage.json`));
  expect(
    JSON.parse(sandbox.read(`${sandbox.state}/usage/summary/current.json`)).value.sessionUsd[sessionId],
  ).toBeCloseTo(1.48);
});

test("the board learns when today's cost leaves out a model without a price", async () => {
  const sandbox = enterSandbox();
  useFakeClock(['Date']);
  const usageAfter = async (fields) => {
    appendLines(sandbox, '.claude/projects/p/s.jsonl', [aReply({input: 1e6}, {atMs: Date.now(), ...fields})]);
    await scanAll();
    return readBoard().usage;
  };
  expect(await usageAfter({})).toEqual({todayUsd: 4, limits: []});
  expect(await usageAfter({model: 'local'})).toEqual({todayUsd: 4, isPartial: true, limits: []});
});
