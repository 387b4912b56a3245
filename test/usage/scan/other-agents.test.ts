// The recordings come from the real agents on a scripted API, which sent the same usage for every request.
import fs from 'node:fs';
import path from 'node:path';
import {describe, expect, test} from 'vitest';
import {applyEvent} from '../../../src/agents/opencode/model/sessions.ts';
import {createV1Translator} from '../../../src/agents/opencode/model/v1-events.ts';
import {createV2Translator} from '../../../src/agents/opencode/model/v2-events.ts';
import {createUsageRecorder, USAGE_LOG_FOLDER} from '../../../src/agents/opencode/usage/recorder.ts';
import {launcherFile} from '../../../src/store/launcher.ts';
import {overviewLines} from '../../../src/tui/usage/overview.ts';
import {ROOT} from '../../support/sandbox.ts';
import {enterSandbox} from '../../support/scratch.ts';
import {appendLines, scanAll} from '../../support/usage.ts';

const readFixture = (name) => fs.readFileSync(path.join(ROOT, 'test/fixtures/usage', name), 'utf8');
const readLines = (name) =>
  readFixture(name)
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

/** What the API sent in that many requests, and what the agents' own prices make of it. */
const sent = (count) => ({
  steps: count,
  input: 200 * count,
  cacheRead: 1000 * count,
  output: 50 * count,
  usd: expect.closeTo(0.001_65 * count, 8),
});

test("Pi's turns, compaction, clone and headless run count once", async () => {
  const sandbox = enterSandbox();
  for (const name of ['original', 'clone', 'headless']) {
    sandbox.write(`.pi/agent/sessions/proj/${name}.jsonl`, readFixture(`pi/${name}.jsonl`));
    await scanAll();
  }
  const {totals, sessions, models} = await scanAll();
  expect(totals).toMatchObject(sent(7));
  expect(sessions.map(({steps}) => steps)).toEqual([5, 1, 1]);
  expect(models).toMatchObject([{model: 'm1'}]);
});

describe('OpenCode', () => {
  function replay(sandbox, version) {
    sandbox.write(launcherFile(), '');
    const sessions = new Map();
    const recorder = createUsageRecorder('/config', sessions);
    const translate = version === 1 ? createV1Translator() : createV2Translator();
    for (const event of readLines(`opencode/v${version}.jsonl`)) {
      recorder[version === 1 ? 'recordV1' : 'recordV2'](event);
      if (event.type === 'session.created')
        for (const each of translate(event, 0)) applyEvent(sessions, each);
    }
  }

  test.each([
    [1, [6, 1]],
    [2, [6, 1, 1]],
  ])(
    '%s: a subagent, a compaction and a fork count once, though two terminals log them',
    async (version, counts) => {
      const sandbox = enterSandbox();
      replay(sandbox, version);
      replay(sandbox, version);
      const {totals, sessions} = await scanAll();
      expect(totals).toMatchObject(sent(counts.reduce((a, b) => a + b)));
      expect(sessions.map(({steps}) => steps)).toEqual(counts);
      expect(sessions[0]).toMatchObject({agent: 'opencode', configDir: '/config', cwd: '/home/dev/proj'});
    },
  );

  test('an old log is removed, but only after it was counted', async () => {
    const sandbox = enterSandbox();
    replay(sandbox, 2);
    const folder = path.join(sandbox.state, USAGE_LOG_FOLDER);
    for (const name of fs.readdirSync(folder)) fs.utimesSync(path.join(folder, name), 1, 1);
    await scanAll();
    expect(fs.readdirSync(folder)).toEqual([]);
    expect((await scanAll()).totals).toMatchObject(sent(8));
  });
});

describe('cost', () => {
  /** Adds a reply of a million output tokens to one of Pi's transcripts, and scans. */
  function addReply(sandbox, model, total) {
    const message = {role: 'assistant', model, usage: {output: 1e6, cost: {total}}};
    appendLines(sandbox, '.pi/agent/sessions/proj/a.jsonl', [
      {type: 'session', id: 'a', cwd: '/proj'},
      {type: 'message', id: crypto.randomUUID(), timestamp: new Date(), message},
    ]);
    return scanAll();
  }

  test("is the agent's own where it gives one, and else the listed price", async () => {
    const sandbox = enterSandbox();
    const costs: any[] = [];
    for (const total of [0, 7, 0, 0.5])
      costs.push((await addReply(sandbox, 'anthropic/claude-opus-5.6', total)).spentOn.output);
    expect(costs).toEqual([20, 27, 47, 47.5].map((usd) => expect.closeTo(usd, 8)));
  });

  test('is never zero when it is unknown', async () => {
    const sandbox = enterSandbox();
    expect((await addReply(sandbox, 'local', 0)).totals.usd).toBeNull();
    const report = await addReply(sandbox, 'local', 3);
    expect(report.totals).toMatchObject({usd: 3, steps: 2, unpricedSteps: 1});
    const screen = overviewLines(report, 100, Date.now())
      .flat()
      .map(({text}) => text)
      .join('');
    expect(screen).toMatch(/\$3\.00\+.*No price for local/);
    expect(screen).not.toContain('$0.00');
  });
});

test('a history that 0.1.0 wrote opens whole, also once its day has reported costs', async () => {
  const sandbox = enterSandbox();
  sandbox.write(
    path.join(sandbox.state, 'usage/days/2027-01-02.json'),
    readFixture('history-0.1.0/2027-01-02.json'),
  );
  sandbox.write('.pi/agent/sessions/proj/a.jsonl', readFixture('pi/original.jsonl'));
  await scanAll();
  const {sessions} = await scanAll();
  const sum = (agent, field) =>
    sessions.filter((each) => each.agent === agent).reduce((total, each) => total + each[field], 0);
  expect([sum('claude', 'steps'), sum('claude', 'output'), sum('pi', 'steps')]).toEqual([5, 2500, 5]);
  expect(sum('claude', 'usd')).toBeCloseTo(0.1102, 8);
});
