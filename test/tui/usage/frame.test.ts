import fc from 'fast-check';
import {expect, test} from 'vitest';
import {DAY_MS, HOUR_MS} from '../../../src/core/time.ts';
import {PRICE_LIST} from '../../../src/agents/claude/usage/prices.ts';
import {sumTotals} from '../../../src/usage/model/report.ts';
import {widthOf} from '../../../src/core/terminal-text/width.ts';
import {paint} from '../../../src/core/terminal-text/line.ts';
import {USAGE_PAGES} from '../../../src/tui/model.ts';
import {priceLines} from '../../../src/tui/usage/price-lines.ts';
import {enterSandbox} from '../../support/scratch.ts';
import {appendLines, aReply, scanAll} from '../../support/usage.ts';
import {aReportOf, openBoard, sessionsOf} from '../driver.ts';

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

/** The usage view after those keys. `width` is the width inside the margins. */
function screenAfter(report, keys, width = 78, height = 24) {
  const sessions = sessionsOf({label: 'billing', conversationId: 's0', state: 'approval'});
  const usage = {todayUsd: 1, isPartial: false, limits: report.limits};
  const board = openBoard(sessions, {width: width + 2, height, usage});
  for (const key of ['u', ...keys]) {
    board.press(key);
    board.receiveReport({report});
  }
  return board.lines().map((line) => line.slice(1));
}

test('fills the screen exactly, at any size and after any keys', async () => {
  const report = await aReport();
  const keys = fc.array(fc.constantFrom('tab', 'left', 'j', 'k', 'G', 'space', '4', '[', '+'), {
    maxLength: 6,
  });
  const fits = (pressed, width, height) => {
    const lines = screenAfter(report, pressed, width, height);
    return lines.length === height && lines.every((line) => widthOf(line) <= width);
  };
  fc.assert(fc.property(keys, fc.integer({min: 22, max: 200}), fc.integer({min: 6, max: 60}), fits), {
    seed: 1,
    numRuns: 60,
  });
});

test('marks an estimate, and keeps the selected session in view', async () => {
  const report = await aReport();
  const textAfter = (...keys) => screenAfter(report, keys).join('\n');
  expect(textAfter()).toMatch(/claude 5h +▰+▱+ +≈61%/);
  expect(textAfter(...USAGE_PAGES.slice(1).map(() => 'tab'), 'G')).toContain('› billing live');
});

test('counts calls, since a request is what waits for a person', async () => {
  const report = await aReport();
  expect(screenAfter(report, []).join('\n')).toMatch(/\d calls · \$[\d.]+ per call/);
  expect(screenAfter(report, ['tab']).join('\n')).toMatch(/cost +calls +average/);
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
  expect(lines.slice(2, -1)).toEqual([
    '  By day           cost',
    '  Sun 2027-01-03  $2.00  ███▎',
    '  Sat 2027-01-02      ·',
    '  Fri 2027-01-01  $8.00  █████████████',
    '                         ● 1 needs you',
  ]);
});

test('a narrow price list keeps the names', () => {
  const price = {...PRICE_LIST.prices['claude-haiku-5-5'], source: 'built in, 2027-01-02'};
  const [, row] = priceLines(new Map([['claude-haiku-5-5', price]]), 40);
  expect(paint(row, 'none')).toBe('claude-haiku-5-5  0.1  0.5  0.01');
});

test('reaches any span, and never the future', () => {
  function after(...keys) {
    const board = openBoard([]);
    board.press('u', ...keys);
    return board.view();
  }
  expect(after('1', '+', '+', '[', '[')).toMatchObject({days: 3, daysBack: 6});
  expect(after('1', '-', ']')).toMatchObject({days: 1, daysBack: 0});
});

test("loads one report at a time, and again when today's cost changes", () => {
  const usage = {todayUsd: 1, isPartial: false, limits: []};
  const board = openBoard([], {usage});
  const requested = () => board.effects.map(({query}) => query.flags === '--all');
  board.press('u', '3', '4');
  expect(requested()).toEqual([false]);

  board.receiveReport({problem: 'A report for the period that was left.'});
  expect(requested()).toEqual([false, true]);
  expect(board.screen()).toContain('Reading transcripts');

  board.receiveReport({problem: 'The disk is full.'});
  board.wait(60_000);
  expect(requested()).toEqual([false, true]);
  expect(board.screen()).toContain('The disk is full.');

  usage.todayUsd = 2;
  board.receive([]);
  expect(requested()).toEqual([false, true, true]);
});

test('the footer gives up the least needed keys first, and Enter jumps or resumes', () => {
  const board = openBoard(sessionsOf({}, {conversationId: 'c1'}));
  const footer = () => board.lines().at(-1);
  board.press('u');
  board.receiveReport({report: aReportOf('ended', 'c1')});
  board.press('left', 'enter');
  const target = {conversationId: 'ended', agent: 'claude', cwd: '/w/billing', configDir: '/h/.claude'};
  expect(board.actions()).toMatchObject([{kind: 'resume', target}]);
  expect(footer()).toBe(' ⏎ resume   tab page   1-4 span   [ ] earlier, later   + - days   esc back');

  board.press('j');
  board.send({kind: 'resize', size: {width: 60, height: 6}});
  expect(footer()).toBe(' ⏎ jump   tab page   1-4 span   j k scroll   esc back');
  board.press('enter');
  expect(board.actions()).toMatchObject([{kind: 'resume'}, {kind: 'jump', session: {id: 's2'}}]);
});
