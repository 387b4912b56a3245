import path from 'node:path';
import {expect, test} from 'vitest';
import {HOUR_MS, MINUTE_MS} from '../../../src/core/time.ts';
import {recordLimitSamples} from '../../../src/usage/limits/accounts.ts';
import {scanSummaries} from '../../../src/usage/scan/records.ts';
import {enterSandbox} from '../../support/scratch.ts';
import {appendLines, aReply, scanAll} from '../../support/usage.ts';

test('a call at the time of a sample belongs to that sample, and only later calls raise the estimate', async () => {
  const sandbox = enterSandbox();
  const startMs = Date.now() - HOUR_MS;
  const times = [0, 1, 2, 3, 4].map((index) => startMs + index * MINUTE_MS);
  const sample = {window: '5h', resetsAtMs: startMs + 4 * HOUR_MS, hasReliableTime: true};
  const samples = times.map((readAtMs, index) => ({...sample, readAtMs, percent: 10 * index}));
  recordLimitSamples('claude', path.join(sandbox.home, '.claude'), null, samples);
  appendLines(sandbox, '.claude/projects/p/s1.jsonl', [
    aReply({input: 500}, {atMs: times[4] + 1}),
    ...times.map((atMs) => aReply({input: 1000}, {atMs})),
  ]);
  await scanAll();
  expect(scanSummaries.read().estimates).toMatchObject([{window: '5h', points: expect.closeTo(5, 3)}]);
});
