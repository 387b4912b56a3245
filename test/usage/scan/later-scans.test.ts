import fs from 'node:fs';
import path from 'node:path';
import {describe, expect, onTestFinished, test, vi} from 'vitest';
import {DAY_MS} from '../../../src/core/time.ts';
import {scanSummaries} from '../../../src/usage/scan/records.ts';
import {holdClock} from '../../support/clock.ts';
import {enterSandbox} from '../../support/scratch.ts';
import {appendLines, aReply, jsonLines, scanAll} from '../../support/usage.ts';

const TRANSCRIPT = '.claude/projects/p/s1.jsonl';
const noonOf = (daysAgo) => (Math.floor(Date.now() / DAY_MS) - daysAgo + 0.5) * DAY_MS;

/** The names of the files in a folder of `usage/` that the next scan reads. */
async function filesReadIn(folder) {
  const spy = vi.spyOn(fs, 'readFileSync');
  onTestFinished(() => spy.mockRestore());
  await scanAll();
  const files = spy.mock.calls.map(([file]) => path.parse(String(file)));
  return [...new Set(files.filter(({dir}) => path.basename(dir) === folder).map(({name}) => name))];
}

describe('a transcript that was counted', () => {
  const time = new Date(noonOf(2));
  const withOutput = (output) => jsonLines([aReply({output}, {atMs: time.getTime()})]);

  test.each([
    ['grows within the same tick of the clock', (file) => fs.appendFileSync(file, withOutput(20))],
    ['is cut and written again', (file) => fs.writeFileSync(file, withOutput(20).replace('Done.', ''))],
    [
      'is replaced by one of the same size and time',
      (file) => {
        fs.writeFileSync(`${file}.new`, withOutput(20));
        fs.renameSync(`${file}.new`, file);
      },
    ],
  ])('is read again when it %s', async (_, change) => {
    const file = enterSandbox().write(TRANSCRIPT, withOutput(10));
    fs.utimesSync(file, time, time);
    await scanAll();
    change(file);
    fs.utimesSync(file, time, time);
    expect((await scanAll()).totals.output).toBe(30);
  });

  test('is read again when only its time shows that it was rewritten', async () => {
    const file = enterSandbox().write(TRANSCRIPT, withOutput(10));
    fs.utimesSync(file, time, time);
    await scanAll();
    fs.writeFileSync(file, withOutput(20));
    expect((await scanAll()).totals.output).toBe(30);
  });

  test('keeps its whole cost in the summary while no cursor is read', async () => {
    const sandbox = enterSandbox();
    appendLines(sandbox, TRANSCRIPT, [aReply({input: 1e6}, {atMs: noonOf(100)}), aReply({input: 1e6})]);
    await scanAll();
    expect((await filesReadIn('cursors')).sort()).toEqual(['index', 'sizes']);
    expect(scanSummaries.read().sessionUsd).toEqual({s1: 8});
  });
});

describe('a busy day', () => {
  async function scanBusyDay() {
    const sandbox = enterSandbox();
    // A report names its last day, which would change at midnight.
    holdClock();
    const replies = Array.from({length: 1000}, () => aReply({input: 1000}, {atMs: noonOf(3)}));
    appendLines(sandbox, TRANSCRIPT, replies);
    const date = replies[0].timestamp.slice(0, 10);
    return {sandbox, replies, date, first: await scanAll()};
  }

  test('is not opened again, and gives the same report', async () => {
    const {sandbox, date, first} = await scanBusyDay();
    expect(await scanAll()).toEqual(first);
    appendLines(sandbox, TRANSCRIPT, [aReply({input: 1e6})]);
    expect(await filesReadIn('days')).not.toContain(date);
    expect(scanSummaries.read().sessionUsd.s1).toBeCloseTo(8);
  });

  test('still takes in a copy of one of its calls under a new time', async () => {
    const {sandbox, replies} = await scanBusyDay();
    appendLines(sandbox, TRANSCRIPT, [aReply({input: 1000, output: 7}, {id: replies.at(-1).message.id})]);
    expect((await scanAll()).totals).toMatchObject({steps: 1000, output: 7});
  });

  test('follows a change of price', async () => {
    await scanBusyDay();
    const {totals} = await scanAll({usage: {prices: {'claude-opus-5-6': {input: 10, output: 1}}}});
    expect(totals.usd).toBeCloseTo(10);
    expect(scanSummaries.read().sessionUsd.s1).toBeCloseTo(10);
  });

  test('follows a change of time zone', async () => {
    const {sandbox} = await scanBusyDay();
    const dateIn = async (TZ) =>
      JSON.parse((await sandbox.bellboard(['usage', '--json'], {env: {TZ}})).stdout).days[0].date;
    const dates = [await dateIn('UTC'), await dateIn('Pacific/Kiritimati')];
    expect(dates).toEqual([3, 2].map((daysAgo) => new Date(noonOf(daysAgo)).toISOString().slice(0, 10)));
  });

  test('is noticed when it is damaged, and a damaged cache costs only time', async () => {
    const {sandbox, date, first} = await scanBusyDay();
    const cache = path.join(sandbox.state, 'usage/day-cache');
    sandbox.write(path.join(cache, fs.readdirSync(cache)[0]), '{"version":1,"value":{"sums":[null]}}');
    expect(await scanAll()).toEqual(first);
    const day = path.join(sandbox.state, `usage/days/${date}.json`);
    sandbox.write(day, sandbox.read(day).replace('"s1"', '"s\0"'));
    // The size is the same, and a coarse clock may not have moved since the day was written.
    fs.utimesSync(day, 1, 1);
    expect(await scanAll()).toMatchObject({
      totals: {steps: 1000},
      problems: [expect.stringContaining('was damaged')],
    });
  });
});
