import fc from 'fast-check';
import {expect, test} from 'vitest';
import {parseStatusInput} from '../../../../src/agents/claude/usage/status-line.ts';
import {recordStatus} from '../../../../src/usage/commands/statusline.ts';
import {HOUR_MS, MINUTE_MS} from '../../../../src/core/time.ts';
import {usageOf} from '../../../support/corpus/transcript.ts';
import {mangled} from '../../../support/mangle.ts';
import {enterSandbox} from '../../../support/scratch.ts';
import {appendLines, aReply, aStatusInput, jsonLines, scanAll} from '../../../support/usage.ts';

const MILLION = {input: 1e6};

function reportOf(...files) {
  const sandbox = enterSandbox();
  files.forEach((lines, index) => appendLines(sandbox, `.claude/projects/p/${index}.jsonl`, lines));
  return scanAll();
}

test.each([
  [
    'each kind of token',
    {input: 1e6, output: 1e6, read: 1e6, write5m: 1e6, write1h: 1e6},
    {},
    4 + 20 + 0.2 + 5 + 8,
  ],
  ['writes with no split', {write1h: 1e6}, {usage: {cache_creation: undefined}}, 5],
  ['fast mode', {...MILLION, speed: 'fast'}, {model: 'claude-opus-4-6[1m]'}, 30],
  ['web searches', {...MILLION, searches: 3}, {}, 4.03],
  ['US inference', MILLION, {usage: {inference_geo: 'us'}}, 4.4],
  ['regional Bedrock', MILLION, {model: 'us.anthropic.claude-haiku-4-5-20251001-v1:0'}, 1.1],
  ['global Bedrock', MILLION, {model: 'global.anthropic.claude-haiku-4-5-20251001-v1:0'}, 1],
  ['Vertex', MILLION, {model: 'claude-haiku-4-5@20251001'}, 1],
  ['a context at the threshold', {read: 100_000, output: 1000}, {model: 'claude-haiku-5-5'}, 0.0015],
  ['a context past it', {input: 100_000, read: 200_000, output: 1000}, {model: 'claude-sonnet-4-5'}, 0.7425],
])('prices %s', async (_, tokens, fields, usd) => {
  expect((await reportOf([aReply(tokens, fields)])).totals.usd).toBeCloseTo(usd, 8);
});

test('a model without a price counts in tokens, and never as $0', async () => {
  const arn = 'arn:aws:bedrock:us-east-1:1:application-inference-profile/x';
  const {totals, models} = await reportOf([aReply(MILLION), aReply(MILLION, {model: arn})]);
  expect(totals).toMatchObject({input: 2e6, usd: 4, unpricedSteps: 1});
  expect(models[1]).toMatchObject({model: arn, usd: null});
});

test("a gateway's constant id does not merge different replies", async () => {
  const reply = (input, sessionId) => aReply({input, output: 1}, {id: 'chatcmpl', sessionId});
  const {totals} = await reportOf([reply(10, 'a'), reply(10, 'a'), reply(20, 'a')], [reply(10, 'b')]);
  expect(totals).toMatchObject({steps: 3, input: 40});
});

test("a fork's copies stay with the session that made the request", async () => {
  const reply = aReply(MILLION, {sessionId: 'parent'});
  const {sessions} = await reportOf([{...reply, sessionId: 'fork', requestSessionId: 'parent'}], [reply]);
  expect(sessions).toMatchObject([{id: 'parent', steps: 1}]);
});

test('an echo in a progress line counts once, and a tool result or a synthetic reply never', async () => {
  const [echoed, onlyEchoed] = [aReply({output: 1}), aReply({output: 20})];
  const progress = (message) => ({type: 'progress', sessionId: 's1', data: {message}});
  const result = {type: 'user', timestamp: echoed.timestamp, toolUseResult: {usage: usageOf({output: 300})}};
  const synthetic = aReply({output: 4000}, {model: '<synthetic>'});
  const {totals} = await reportOf([progress(echoed), progress(onlyEchoed), result, synthetic], [echoed]);
  expect(totals).toMatchObject({steps: 2, output: 21});
});

test('a transcript reads the same with a BOM, CRLF, spaces and other key orders', async () => {
  const sandbox = enterSandbox();
  const spaced = JSON.stringify(aReply({output: 1}), null, 1).replaceAll('\n', '');
  const {message, ...rest} = aReply({output: 20}, {cwd: '/home/[dev]/設定'});
  const reordered = JSON.stringify({...rest, message: {usage: message.usage, ...message}});
  const nested = aReply({output: 300}, {message: {content: [{input: {content: [], stop_reason: 1}}]}});
  sandbox.write(
    '.claude/projects/p/s.jsonl',
    `\uFEFF${[spaced, reordered, JSON.stringify(nested)].join('\r\n')}\r\n`,
  );
  expect((await scanAll()).totals.output).toBe(321);
});

test('reports the extra costs', async () => {
  const startMs = Date.now() - 5 * HOUR_MS;
  const at = (minutes) => ({atMs: startMs + minutes * MINUTE_MS});
  const {dearer} = await reportOf([
    aReply({write1h: 100_000}, at(0)),
    aReply({read: 100_000, write1h: 1000}, at(50)),
    aReply({write1h: 100_000}, at(120)),
    aReply({read: 300_000, write1h: 1000}, at(121)),
    {type: 'system', subtype: 'compact_boundary', compactMetadata: {trigger: 'manual', preTokens: 301_000}},
    aReply({write1h: 10_000}, at(200)),
  ]);
  expect(dearer).toEqual([
    {cause: 'largeContext', steps: 1, usd: expect.closeTo(0.101 * 0.2, 8)},
    {cause: 'break', steps: 1, usd: expect.closeTo(0.1 * 7.8, 8)},
    {cause: 'compaction', steps: 1, usd: expect.closeTo(0.01 * 7.8, 8)},
  ]);
});

test('a long-context tier is part of what a large context cost', async () => {
  const {dearer} = await reportOf([aReply({read: 300_000, output: 1000}, {model: 'claude-sonnet-4-5'})]);
  expect(dearer[0].usd).toBeCloseTo(0.18 + 0.0225 - (0.06 + 0.015), 8);
});

test("takes the cached /usage figures of the account that is signed in, and no other's", async () => {
  const sandbox = enterSandbox();
  const resets_at = new Date(Date.now() + HOUR_MS).toISOString();
  const utilization = {
    five_hour: {utilization: 58, resets_at},
    limits: [{kind: 'weekly_all', percent: 31, resets_at}],
  };
  const cachedUsageUtilization = {fetchedAtMs: Date.now(), accountUuid: 'a', utilization};
  sandbox.write('.claude.json', {cachedUsageUtilization});
  expect((await scanAll()).limits).toEqual([]);
  sandbox.write('.claude.json', {oauthAccount: {accountUuid: 'a'}, cachedUsageUtilization});
  expect((await scanAll()).limits).toMatchObject([
    {window: '5h', percent: 58},
    {window: '7d', percent: 31},
  ]);
  sandbox.write('.claude.json', {oauthAccount: {accountUuid: 'b'}, cachedUsageUtilization});
  expect((await scanAll()).limits).toEqual([]);
});

test('no line and no status input, however odd, is a fault', async () => {
  const sandbox = enterSandbox();
  const advised = aReply(MILLION, {usage: {iterations: [{type: 'advisor_message', input_tokens: 5}]}});
  const boundary = {subtype: 'compact_boundary', compactMetadata: {trigger: 'auto', preTokens: 1e5}};
  const lines = fc.sample(mangled(advised, boundary, {type: 'progress', data: {message: advised}}), {
    seed: 1,
    numRuns: 1500,
  });
  sandbox.write('.claude/projects/p/s.jsonl', jsonLines(lines));
  const {totals, problems} = await scanAll();
  expect([problems, Object.values(totals).every(Number.isFinite)]).toEqual([[], true]);

  const input = JSON.parse(aStatusInput({limits: [5, Date.now() + HOUR_MS]}));
  for (const odd of fc.sample(mangled(input), {seed: 2, numRuns: 100}))
    await expect(recordStatus(parseStatusInput(JSON.stringify(odd)))).resolves.toBeUndefined();
});
