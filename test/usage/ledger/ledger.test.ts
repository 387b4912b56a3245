import fs from 'node:fs';
import path from 'node:path';
import {describe, expect, test, vi} from 'vitest';
import {DAY_MS} from '../../../src/core/time.ts';
import {hashCallId} from '../../../src/usage/model/api-call.ts';
import {countedIn, writeCorpus} from '../../support/corpus/corpus.ts';
import {enterSandbox, useSandbox} from '../../support/scratch.ts';
import {appendLines, aReply, jsonLines, scanAll} from '../../support/usage.ts';

const TRANSCRIPT = '.claude/projects/p/s1.jsonl';
const dayFiles = ({state}) =>
  fs.readdirSync(`${state}/usage/days`).map((name) => `${state}/usage/days/${name}`);

describe('on a generated corpus with traps', () => {
  const corpusIn = (sandbox, seed, megabytes = 15) =>
    writeCorpus(path.join(sandbox.home, '.claude'), {megabytes, seed});

  test('files that grow in pieces, cut mid-line, give the truth, which outlives them', async () => {
    const sandbox = enterSandbox();
    const {truth, files} = corpusIn(sandbox, 101);
    const contents = files.map((file) => fs.readFileSync(file));
    for (const share of [0.13, 0.5, 0.77, 1]) {
      files.forEach((file, index) =>
        fs.writeFileSync(file, contents[index].subarray(0, contents[index].length * share)),
      );
      await scanAll();
    }
    fs.rmSync(path.join(sandbox.home, '.claude'), {recursive: true});
    expect(await countedIn(sandbox)).toEqual(truth);
  });

  test('scanners that run at once, or are killed as they write, leave the truth', async () => {
    const sandbox = useSandbox();
    const {truth} = corpusIn(sandbox, 202, 30);
    const days = path.join(sandbox.state, 'usage/days');
    fs.mkdirSync(days, {recursive: true});
    for (let round = 0; round < 2; round++) {
      const scanner = sandbox.bellboard(['usage', '--scan']);
      const watcher = fs.watch(days, () => scanner.kill('SIGKILL'));
      await scanner;
      watcher.close();
    }
    expect(await Promise.all([countedIn(sandbox), countedIn(sandbox)])).toEqual([truth, truth]);
    expect(fs.readdirSync(days).filter((name) => !name.endsWith('.json'))).toEqual([]);
  });
});

test.each(['gateway', 'subagent-and-fork'])(
  'the recorded sample %s gives what the API sent',
  async (name) => {
    enterSandbox({env: {CLAUDE_CONFIG_DIR: path.join(import.meta.dirname, '../../fixtures/usage', name)}});
    const {totals} = await scanAll();
    expect(totals).toMatchObject({input: 50, output: 2500, cacheWrite: 5000, cacheRead: 100_000});
    expect(totals.usd).toBeCloseTo(0.1102, 6);
  },
);

test('keys stay what stored histories hold', () => {
  expect(hashCallId('msg_01AbCdEfGhJkLmNpQrStUvWx')).toBe(2477660147891358);
});

test('a rewritten transcript is read again, and what it lost stays counted', async () => {
  const sandbox = enterSandbox();
  const [first, second, third, fourth] = [1, 20, 300, 4000].map((output) => aReply({output}));
  sandbox.write(TRANSCRIPT, jsonLines([first, second]));
  await scanAll();
  sandbox.write(TRANSCRIPT, jsonLines([third, second, fourth]));
  expect((await scanAll()).totals).toMatchObject({steps: 4, output: 4321});
});

test('a last line without its newline counts, once', async () => {
  const sandbox = enterSandbox();
  const file = sandbox.write(TRANSCRIPT, JSON.stringify(aReply({output: 7})));
  expect((await scanAll()).totals.output).toBe(7);
  fs.appendFileSync(file, `\n${jsonLines([aReply({output: 20})])}`);
  expect((await scanAll()).totals).toMatchObject({steps: 2, output: 27});
});

test('a reply that ends after midnight and after a scan is one step, with its final usage', async () => {
  const sandbox = enterSandbox();
  const midnightMs = (Math.floor(Date.now() / DAY_MS) - 100) * DAY_MS;
  const start = aReply({input: 5, output: 1}, {atMs: midnightMs - 500, message: {stop_reason: null}});
  appendLines(sandbox, TRANSCRIPT, [start]);
  expect((await scanAll()).unfinishedSteps).toBe(1);
  appendLines(sandbox, TRANSCRIPT, [
    aReply({input: 5, output: 900}, {id: start.message.id, atMs: midnightMs + 500}),
  ]);
  expect(await scanAll()).toMatchObject({totals: {steps: 1, input: 5, output: 900}, unfinishedSteps: 0});
});

test('a damaged day is set aside and counted again; damaged cursors cost only time', async () => {
  const sandbox = enterSandbox();
  appendLines(sandbox, TRANSCRIPT, [aReply({output: 7})]);
  await scanAll();
  fs.truncateSync(dayFiles(sandbox)[0], 40);
  expect((await scanAll()).totals.output).toBe(7);
  expect(dayFiles(sandbox).filter((file) => file.endsWith('.damaged'))).toHaveLength(1);

  const cursors = path.join(sandbox.state, 'usage/cursors');
  for (const name of fs.readdirSync(cursors))
    fs.writeFileSync(path.join(cursors, name), '{"version":1,"value":{"a":3}}');
  expect((await scanAll()).totals.output).toBe(7);
});

test('a damaged day keeps its whole runs when the transcripts are gone, and the report says so', async () => {
  const sandbox = enterSandbox();
  const atMs = Date.now() - 100 * DAY_MS;
  const replies = [1, 20, 300].map((output) => aReply({output}, {atMs, sessionId: `s${output}`}));
  const transcript = appendLines(sandbox, TRANSCRIPT, replies);
  await scanAll();
  fs.rmSync(transcript);
  const [file] = dayFiles(sandbox);
  sandbox.write(file, sandbox.read(file).replace('"s20"', '"s\0\0\0'));
  expect(await scanAll()).toMatchObject({
    totals: {output: 301},
    problems: [expect.stringContaining(`${replies[0].timestamp.slice(0, 10)} was damaged`)],
  });
});

test.each([0, 100])('a day from %d days ago that is restored from a backup catches up', async (daysAgo) => {
  const sandbox = enterSandbox();
  const atMs = Date.now() - daysAgo * DAY_MS;
  appendLines(sandbox, TRANSCRIPT, [aReply({output: 1}, {atMs})]);
  await scanAll();
  const [file] = dayFiles(sandbox);
  const backup = sandbox.read(file);
  appendLines(sandbox, TRANSCRIPT, [aReply({output: 20}, {atMs})]);
  await scanAll();
  sandbox.write(file, backup);
  expect((await scanAll()).totals.output).toBe(21);
});

test.each(['days', 'cursors'])('a disk that fills up while %s are written loses nothing', async (folder) => {
  const sandbox = enterSandbox();
  appendLines(sandbox, TRANSCRIPT, [aReply({output: 1})]);
  await scanAll();
  appendLines(sandbox, TRANSCRIPT, [aReply({output: 20})]);
  const {writeFileSync} = fs;
  const full = vi.spyOn(fs, 'writeFileSync').mockImplementation((file, ...rest) => {
    if (path.basename(path.dirname(String(file))) === folder) throw new Error('ENOSPC');
    writeFileSync(file, ...rest);
  });
  await expect(scanAll().finally(() => full.mockRestore())).rejects.toThrow('ENOSPC');
  expect((await scanAll()).totals).toMatchObject({steps: 2, output: 21});
});

test('a day of a newer version is never overwritten, and the board is told', async () => {
  const sandbox = enterSandbox();
  const reply = aReply();
  const newer = '{"version":2,"value":"from the future"}';
  const file = sandbox.write(`${sandbox.state}/usage/days/${reply.timestamp.slice(0, 10)}.json`, newer);
  appendLines(sandbox, TRANSCRIPT, [reply]);
  const {stderr, exitCode} = await sandbox.bellboard(['usage', '--scan']);
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining('written by a newer bellboard')]);
  expect(sandbox.read(file)).toBe(newer);
  expect(sandbox.read(`${sandbox.state}/health/usage.json`)).toContain('Usage is not being counted');
});

test.each(['assistant', 'user'])(
  'a line of the %s past the limit is logged, and the rest counts',
  async (type) => {
    const sandbox = enterSandbox();
    const file = sandbox.write(TRANSCRIPT, `{"isSidechain":false,"type":"${type}"`);
    fs.truncateSync(file, 65 * 2 ** 20);
    fs.appendFileSync(file, `\n${jsonLines([aReply({output: 7})])}`);
    expect((await scanAll()).totals.output).toBe(7);
    expect(sandbox.read(`${sandbox.state}/log.jsonl`)).toContain('over 64 MiB');
  },
);
