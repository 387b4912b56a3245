import fc from 'fast-check';
import {expect, test} from 'vitest';
import {DAY_MS, HOUR_MS} from '../../../src/core/time.ts';
import {BUILT_IN_PRICES} from '../../../src/usage/model/price-list.ts';
import {sumTotals} from '../../../src/usage/model/report.ts';
import {lineWidth, paint} from '../../../src/core/terminal-text/line.ts';
import {browse, PAGES, START} from '../../../src/tui/usage/browse.ts';
import {bodyOf, layoutUsage, reachOf} from '../../../src/tui/usage/frame.ts';
import {priceLines} from '../../../src/tui/usage/price-lines.ts';
import {enterSandbox} from '../../support/scratch.ts';
import {appendLines, aReply, scanAll} from '../../support/usage.ts';

async function aReport() {
  const replies = Array.from({length: 40}, (_, index) =>
    aReply(
      {read: 10_000 * (index + 1)},
      {atMs: Date.now() - index * DAY_MS, sessionId: `s${index}`, cwd: `/w/設定-${index}`},
    ),
  );
  appendLines(enterSandbox(), '.claude/projects/p/s.jsonl', replies);
  const limit = {
    account: '/h/.claude',
    window: '5h',
    percent: 61,
    estimated: true,
    readAtMs: 0,
    resetsAtMs: HOUR_MS,
  };
  return {...(await scanAll()), limits: [limit]} as any;
}

function screenAfter(report, keys, width = 78, height = 24) {
  const bodyFor = ({page}) => bodyOf(page, report, width, new Map([['s0', 'billing']]));
  const state = keys.reduce((current, key) => {
    const {lastRow, pageRows} = reachOf(current, bodyFor(current), height);
    return browse(current, key, lastRow, pageRows);
  }, START);
  return layoutUsage(state, bodyFor(state), {
    width,
    height,
    dates: '2027-01-01 to 2027-01-07',
    canJump: false,
    needCount: 1,
  });
}

test('fills the screen exactly, at any size and after any keys', async () => {
  const report = await aReport();
  const keys = fc.array(fc.constantFrom('tab', 'left', 'j', 'k', 'G', ' ', '4', '[', '+'), {maxLength: 6});
  const fits = (pressed, width, height) => {
    const lines = screenAfter(report, pressed, width, height);
    return lines.length === height && lines.every((line) => lineWidth(line) <= width);
  };
  fc.assert(fc.property(keys, fc.integer({min: 22, max: 200}), fc.integer({min: 6, max: 60}), fits), {
    seed: 1,
    numRuns: 60,
  });
});

test('marks an estimate, and keeps the selected session in view', async () => {
  const report = await aReport();
  const textAfter = (...keys) =>
    screenAfter(report, keys)
      .map((line) => paint(line, 'none'))
      .join('\n');
  expect(textAfter()).toMatch(/claude 5h +▰+▱+ +≈61%/);
  expect(textAfter(...PAGES.slice(1).map(() => 'tab'), 'G')).toContain('› billing live');
});

test('charts every day of a short span, also on a narrow screen, and tells who needs you', async () => {
  const day = (date, usd) => ({...sumTotals([]), date, steps: 1, usd});
  const days = [day('2027-01-01', 8), day('2027-01-03', 2)];
  const lines = screenAfter(
    {...(await aReport()), from: '2027-01-01', to: '2027-01-03', days},
    ['tab'],
    38,
    8,
  );
  expect(lines.slice(2, -1).map((line) => paint(line, 'none'))).toEqual([
    '  By day           cost',
    '  Sun 2027-01-03  $2.00  ███▎',
    '  Sat 2027-01-02      ·',
    '  Fri 2027-01-01  $8.00  █████████████',
    '                         ● 1 needs you',
  ]);
});

test('a narrow price list keeps the names', () => {
  const price = {...BUILT_IN_PRICES['claude-haiku-5-5'], source: 'built in, 2027-01-02'};
  const [, row] = priceLines(new Map([['claude-haiku-5-5', price]]), 40);
  expect(paint(row, 'none')).toBe('claude-haiku-5-5  0.1  0.5  0.01');
});

test('reaches any span, and never the future', () => {
  const after = (...keys) => keys.reduce((state, key) => browse(state, key, 0, 1), START);
  expect(after('1', '+', '+', '[', '[')).toMatchObject({days: 3, daysBack: 6});
  expect(after('1', '-', ']')).toMatchObject({days: 1, daysBack: 0});
});
