import {once} from 'node:events';
import http from 'node:http';
import fc from 'fast-check';
import {describe, expect, test} from 'vitest';
import {settingsSchema} from '../../../src/settings/model/schema.ts';
import {importPrices} from '../../../src/usage/model/litellm.ts';
import {priceSchema} from '../../../src/usage/model/prices.ts';
import {parsePeriodFlags} from '../../../src/usage/model/period.ts';
import {updatePricesDaily} from '../../../src/usage/scan/jobs.ts';
import {readPrices, updatePrices} from '../../../src/usage/prices.ts';
import {mangled} from '../../support/mangle.ts';
import {enterSandbox, useSandbox} from '../../support/scratch.ts';
import {appendLines, aReply} from '../../support/usage.ts';
import {USAGE_PARSERS} from '../../../src/agents/registry.ts';

const TRANSCRIPT = '.claude/projects/p/s1.jsonl';

test('days are local, on a day of 25 hours too', async () => {
  const sandbox = useSandbox({env: {TZ: 'America/New_York'}});
  const times = ['2026-11-01T03:59Z', '2026-11-01T04:00Z', '2026-11-02T04:59Z', '2026-11-02T05:00Z'];
  appendLines(
    sandbox,
    TRANSCRIPT,
    times.map((time) => aReply({input: 1e6}, {atMs: Date.parse(time)})),
  );
  const {stdout} = await sandbox.bellboard(['usage', '--from', '2026-11-01', '--to', '2026-11-01', '--json']);
  expect(JSON.parse(stdout)).toMatchObject({
    version: 1,
    totals: {input: 2e6, output: 0, cacheWrite: 0, cacheRead: 0, usd: 8},
    days: [{date: '2026-11-01', steps: 2}],
    sessions: [{id: 's1', project: '/home/dev/billing-api'}],
    limits: [],
  });
});

test('names from a session stay text, and a model without a price is named', async () => {
  const sandbox = useSandbox();
  const fields = {cwd: '=cmd|"a",b;@c\n\u001B[2J', sessionId: '-1', model: '+local'};
  appendLines(sandbox, TRANSCRIPT, [aReply({input: 5}, fields)]);
  const csv = (await sandbox.bellboard(['usage', '--csv'])).stdout;
  expect(csv.split('\n')[1].slice(10)).toBe(`,claude,"'=cmd|""a"",b;'@c",'-1,'+local,1,5,0,0,0,0,`);
  const text = (await sandbox.bellboard(['usage'])).stdout;
  expect(text).toContain('No price for +local');
  expect(text).not.toMatch(/\$0|\u001B/);
});

test.each([
  [{days: '0'}, '--days is "0". Give a whole number'],
  [{from: '2027-02-30'}, '--from is "2027-02-30". Give a date'],
  [{from: '2027-01-02', to: '2027-01-01'}, 'after the last day'],
  [{days: '3', all: true}, 'only one of'],
])('refuses %j', (flags, message) => {
  expect(() => parsePeriodFlags(flags, Date.now())).toThrow(message);
});

describe('prices', () => {
  const entry = (input, output, rest = {}) => ({
    litellm_provider: 'anthropic',
    input_cost_per_token: input / 1e6,
    output_cost_per_token: output / 1e6,
    ...rest,
  });
  const FILE = {
    sample_spec: {litellm_provider: 'one of the providers', input_cost_per_token: 0},
    'claude-opus-5-6': entry(3, 15, {cache_read_input_token_cost: 1e-7, provider_specific_entry: {fast: 3}}),
    'claude-sonnet-5-6': entry(2, 1000),
    'claude-opus-7': entry(5000, 25),
    'claude-haiku-6-20270101': entry(1, 5, {input_cost_per_token_above_200k_tokens: 2e-6}),
  };

  async function serve(sandbox, status, body) {
    const served = {count: 0, url: ''};
    const server = http.createServer((_, response) => (served.count++, response.writeHead(status).end(body)));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    sandbox.onDispose(() => server.close().closeAllConnections());
    served.url = `http://127.0.0.1:${(server.address() as any).port}/prices.json`;
    return served;
  }

  test("an update leaves out what is five times off, and the user's own price wins", async () => {
    const sandbox = useSandbox();
    const {url} = await serve(sandbox, 200, JSON.stringify(FILE));
    sandbox.configure({
      usage: {pricesUrl: url, prices: {'claude-haiku-4-5-20251001': {input: 2, output: 8}}},
    });
    expect((await sandbox.bellboard(['prices', 'update'])).stdout).toBe(
      'Took the prices of 2 models from LiteLLM.\nSkipped, because the price differs by more than five times: claude-sonnet-5-6, claude-opus-7.',
    );
    const listed = (await sandbox.bellboard(['prices'])).stdout.replaceAll(/ +/g, ' ');
    expect(listed).toContain('claude-haiku-6 1 5 0.1 1.25 2 200k ×2 ×1 LiteLLM');
    expect(listed).toContain('claude-sonnet-5-6 2 10 0.1 2.5 4 built in, 2027-01-02');
    expect(listed).toContain('claude-haiku-4-5 2 8 0.2 2.5 4 your settings');
  });

  test.each([
    [503, '', 'HTTP status 503'],
    [200, '<html>Sign in to this network</html>', "did not send LiteLLM's price file"],
  ])('a failed update changes nothing (%d)', async (status, body, message) => {
    const sandbox = enterSandbox();
    await updatePrices(USAGE_PARSERS, (await serve(sandbox, 200, JSON.stringify(FILE))).url);
    await expect(updatePrices(USAGE_PARSERS, (await serve(sandbox, status, body)).url)).rejects.toThrow(
      message,
    );
    expect(readPrices(USAGE_PARSERS, settingsSchema.parse({})).has('claude-haiku-6')).toBe(true);
  });

  test('the daily update runs only when chosen, and once', async () => {
    const served = await serve(enterSandbox(), 200, JSON.stringify(FILE));
    const counts = [];
    for (const dailyPrices of [false, true, true]) {
      await updatePricesDaily(
        USAGE_PARSERS,
        settingsSchema.parse({usage: {pricesUrl: served.url, dailyPrices}}),
      );
      counts.push(served.count);
    }
    expect(counts).toEqual([0, 1, 1]);
  });

  test('no price file, however odd, gives a bad price', () => {
    const isSound = (file) =>
      Object.values(
        importPrices(
          {...file},
          USAGE_PARSERS.flatMap(({priceList}) => priceList ?? []),
        ).prices,
      ).every((price) => priceSchema.safeParse(price).success);
    fc.assert(fc.property(mangled(FILE), isSound), {seed: 3, numRuns: 300});
  });
});
