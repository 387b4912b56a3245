import fs from 'node:fs';
import fc from 'fast-check';
import {describe, expect, test} from 'vitest';
import {HOUR_MS, MINUTE_MS} from '../../../../src/core/time.ts';
import {mangled} from '../../../support/mangle.ts';
import {enterSandbox} from '../../../support/scratch.ts';
import {appendLines, jsonLines, scanAll} from '../../../support/usage.ts';

const line = (type, payload, agoMs = 0) => ({timestamp: new Date(Date.now() - agoMs), type, payload});
const heading = (id, fields = {}) => [
  line('session_meta', {id, cwd: '/w', ...fields}),
  line('turn_context', {model: 'gpt-6-sol'}),
];
const tokens = (input) => ({input_tokens: input, cached_input_tokens: 0, output_tokens: 0});
const totals = (total, last) =>
  line('event_msg', {
    type: 'token_count',
    info: {total_token_usage: tokens(total), last_token_usage: tokens(last)},
  });
const record = (thread_id, response_id, usage) => line('token_usage_record', {thread_id, response_id, usage});
const rollout = (id) => `.codex/sessions/2027/01/02/rollout-${id}.jsonl`;

function limits(rate_limits, agoMs = 0) {
  return line(
    'event_msg',
    {type: 'token_count', info: {total_token_usage: tokens(agoMs + 1)}, rate_limits},
    agoMs,
  );
}
const weekly = (used_percent) => ({
  used_percent,
  window_minutes: 10_080,
  resets_at: Math.floor((Date.now() + HOUR_MS) / 1000),
});

test('counts a running total only when it has moved, across scans and a move to the archive', async () => {
  const sandbox = enterSandbox();
  appendLines(sandbox, rollout('a'), [...heading('a'), totals(10, 10), totals(10, 10), totals(30, 20)]);
  await scanAll();
  const file = appendLines(sandbox, rollout('a'), [totals(30, 20), totals(70, 40)]);
  await scanAll();
  sandbox.write('.codex/archived_sessions/rollout-a.jsonl', sandbox.read(file));
  fs.rmSync(file);
  expect((await scanAll()).models).toMatchObject([{model: 'gpt-6-sol', steps: 3, input: 70}]);
});

test('prefers records to their twins, splits the input, and prices the fast tier', async () => {
  const usage = {
    input_tokens: 100_000,
    cached_input_tokens: 60_000,
    cache_write_input_tokens: 30_000,
    output_tokens: 1000,
  };
  const fast = line('event_msg', {
    type: 'thread_settings_applied',
    thread_settings: {service_tier: 'priority'},
  });
  appendLines(enterSandbox(), rollout('a'), [
    ...heading('a'),
    fast,
    record('a', 'r1', usage),
    totals(100_000, 100_000),
  ]);
  const report = await scanAll();
  expect(report.totals).toMatchObject({
    steps: 1,
    input: 10_000,
    cacheRead: 60_000,
    cacheWrite: 30_000,
    output: 1000,
  });
  expect(report.totals.usd).toBeCloseTo(2 * (0.02 + 0.012 + 0.075 + 0.01), 8);
});

test("a fork's replay is left out, and a subagent belongs to its parent", async () => {
  const sandbox = enterSandbox();
  const old = [...heading('old'), totals(1, 1), totals(3, 2)];
  const recent = [...heading('recent'), record('recent', 'r1', tokens(100))];
  const source = {subagent: {thread_spawn: {parent_thread_id: 'recent'}}};
  appendLines(sandbox, rollout('fork'), [
    ...heading('fork', {forked_from_id: 'old'}),
    ...old,
    totals(13, 10),
  ]);
  appendLines(sandbox, rollout('old'), old);
  appendLines(sandbox, rollout('recent'), recent);
  appendLines(sandbox, rollout('child'), [
    ...heading('child', {source}),
    ...recent,
    record('child', 'r2', tokens(200)),
  ]);
  const {sessions} = await scanAll();
  expect(sessions.map(({id, input}) => [id, input])).toEqual([
    ['recent', 300],
    ['fork', 10],
    ['old', 3],
  ]);
});

test('a fork of a fork that is archived after its ancestors are deleted doubles nothing', async () => {
  const sandbox = enterSandbox();
  const root = [...heading('root'), totals(1, 1)];
  const branch = [...heading('branch', {forked_from_id: 'root'}), ...root, totals(21, 20)];
  const twig = [...heading('twig', {forked_from_id: 'branch'}), ...branch, totals(321, 300)];
  for (const [id, lines] of Object.entries({root, branch, twig})) appendLines(sandbox, rollout(id), lines);
  expect((await scanAll()).totals.input).toBe(321);
  fs.rmSync(`${sandbox.home}/.codex/sessions`, {recursive: true});
  appendLines(sandbox, '.codex/archived_sessions/rollout-twig.jsonl', twig);
  expect((await scanAll()).totals).toMatchObject({steps: 3, input: 321});
});

describe("forks whose parent's rollout is gone", () => {
  const parent = [...heading('parent'), totals(100, 100), totals(300, 200)];
  const forkOf = (id, own, copied = parent) => [
    ...heading(id, {forked_from_id: 'parent'}),
    ...copied,
    totals(copied.at(-1).payload.info.total_token_usage.input_tokens + own, own),
  ];
  const forks = {a: forkOf('a', 50), b: forkOf('b', 60), c: forkOf('c', 70)};
  const total = async () => (await scanAll()).totals.input;
  const forgetCursors = ({state}) => fs.rmSync(`${state}/usage/cursors`, {recursive: true});

  test("count the parent's tokens once, also after a rescan and when the parent comes back", async () => {
    const sandbox = enterSandbox();
    for (const [id, lines] of Object.entries(forks)) appendLines(sandbox, rollout(id), lines);
    expect(await total()).toBe(480);
    appendLines(sandbox, rollout('b'), [totals(365, 5)]);
    expect(await total()).toBe(485);
    forgetCursors(sandbox);
    expect(await total()).toBe(485);
    appendLines(sandbox, rollout('parent'), parent);
    forgetCursors(sandbox);
    expect(await total()).toBe(485);
  });

  test('may have been made at different points, and be found by different scans', async () => {
    const sandbox = enterSandbox();
    appendLines(sandbox, rollout('early'), forkOf('early', 7, parent.slice(0, -1)));
    expect(await total()).toBe(107);
    appendLines(sandbox, rollout('a'), forks.a);
    expect(await total()).toBe(357);
    appendLines(sandbox, rollout('b'), forkOf('b', 60, parent.slice(2)));
    expect(await total()).toBe(417);
  });

  test('keep what was counted while the parent was there', async () => {
    const sandbox = enterSandbox();
    for (const [id, lines] of Object.entries({parent, ...forks})) appendLines(sandbox, rollout(id), lines);
    expect(await total()).toBe(480);
    fs.rmSync(`${sandbox.home}/${rollout('parent')}`);
    forgetCursors(sandbox);
    expect(await total()).toBe(480);
  });
});

test('reads a compressed rollout, and names a broken one', async () => {
  const sandbox = enterSandbox();
  const text = Buffer.from(jsonLines([...heading('a'), totals(10, 10)]));
  // A Zstandard frame with one raw block.
  const frame = Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, 0, 0, 0, 0]);
  frame.writeUIntLE((text.length << 3) | 1, 6, 3);
  sandbox.write(`${rollout('a')}.zst`, Buffer.concat([frame, text]));
  sandbox.write(`${rollout('b')}.zst`, 'This was never compressed, whatever its name says.');
  expect(await scanAll()).toMatchObject({
    totals: {input: 10},
    problems: [expect.stringContaining('rollout-b')],
  });
});

test('tells windows by their length, and keeps the last good reading of the account itself', async () => {
  appendLines(enterSandbox(), rollout('a'), [
    ...heading('a'),
    limits({primary: {used_percent: 4, window_minutes: 299, resets_in_seconds: 3600}}, 3 * MINUTE_MS),
    limits({limit_id: 'codex', primary: weekly(31), secondary: null}, 2 * MINUTE_MS),
    limits({limit_id: 'codex_other', primary: weekly(90)}, MINUTE_MS),
    limits({limit_id: 'codex', primary: null, secondary: null}),
  ]);
  expect((await scanAll()).limits).toMatchObject([
    {window: '5h', percent: 4},
    {window: '7d', percent: 31},
  ]);
});

test('a change of plan starts again, and an old rollout does not undo it', async () => {
  const sandbox = enterSandbox();
  appendLines(sandbox, rollout('a'), [limits({plan_type: 'plus', primary: weekly(60)}, 3 * MINUTE_MS)]);
  await scanAll();
  appendLines(sandbox, rollout('a'), [limits({plan_type: 'pro', primary: weekly(45)})]);
  await scanAll();
  appendLines(sandbox, rollout('b'), [limits({plan_type: 'plus', primary: weekly(61)}, 2 * MINUTE_MS)]);
  expect((await scanAll()).limits).toMatchObject([{percent: 45}]);
});

test('no line, however odd, is a fault', async () => {
  const sandbox = enterSandbox();
  const usual = [
    ...heading('a', {forked_from_id: 'b'}),
    totals(1, 1),
    record('a', 'r', tokens(1)),
    limits({primary: weekly(1)}),
  ];
  for (let seed = 0; seed < 20; seed++)
    appendLines(
      sandbox,
      rollout(seed),
      fc.sample(mangled(...JSON.parse(JSON.stringify(usual))), {seed, numRuns: 75}),
    );
  expect((await scanAll()).problems).toEqual([]);
});
