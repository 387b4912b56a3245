import fc from 'fast-check';
import stringWidth from 'string-width';
import {expect, test} from 'vitest';
import {popupHeight} from '../../../src/device/terminal/tmux/popup.ts';
import {aBoard, aRequest} from '../../support/builders.ts';
import {aQuestion, asking, openBoard, sessionsOf} from '../driver.ts';

const PREFIX = 'a-very-long-shared-prefix-for-every-worktree';
const AWKWARD = sessionsOf(
  {label: 'a/api', state: 'approval', requests: [aRequest({command: 'git push -f 起源'})]},
  {label: 'b/api', context: {tokens: 1000, share: 0.43}, costUsd: 3.1},
  {label: 'b/api', host: 'devbox', agent: 'codex'},
  {label: `${PREFIX}-one-and-the-same-long-ending`, state: 'done', unseen: true},
  {label: `${PREFIX}-two-and-the-same-long-ending`, state: 'done', unseen: true, branch: 'fix'},
  {label: '결제-서비스-환불-처리-작업', detail: '환불을 처리합니다', title: '修复退款'},
  {label: '🚀 launch 👩‍👩‍👧', detail: '👍🏽 fine', muted: true},
);

test('the board at 100 columns', () => {
  const limit = {agent: 'claude', account: '/c', estimated: false, readAtMs: 0, resetsAtMs: null};
  const sessions = sessionsOf(
    {
      ...asking(aRequest({command: 'git push --force origin main'})),
      branch: 'fix-refunds',
      title: 'Fix partial refunds',
      context: {tokens: 1, share: 0.43},
    },
    {label: 'web', state: 'done', unseen: true, sinceMs: -60_000, detail: 'Checkout now validates.'},
    {label: 'mobile', agent: 'codex', sinceMs: -18 * 60_000, tool: 'Edit', detail: 'src/session.ts'},
    {label: 'infra', host: 'devbox', state: 'unknown', unreachable: true},
  );
  const usage = {
    todayUsd: 12.4,
    limits: [
      {...limit, window: '5h', percent: 58},
      {...limit, window: '7d', percent: 31},
    ],
  };
  expect(`\n${openBoard(sessions, {height: 16, unattended: 2, usage}).screen()}\n`).toMatchInlineSnapshot(`
    "
     bellboard   ● 1 needs you   ✓ 1 done   ◐ 1 working            5h ▰▰▰▱▱ 58%   7d 31%   today $12.40

     › 1 ● billing-api · fix-refunds  approval      0s  ▰▰▱▱▱ 43%  Bash ! git push --force origin main
       2 ✓ web                        done •        1m             Checkout now validates.
       3 ◐ mobile  codex              working      18m             Edit src/session.ts
       4 · infra @devbox              unreachable   0s
       2 unattended runs
     ── Fix partial refunds · ~/billing-api · fix-refunds · 43% context ───────────────────────────────
       Bash asks to run  ! force-push
       $ git push --force origin main





     y allow   n deny   > say why   space open   ⏎ jump   tab next   m mute   ? keys   q quit
    "
  `);
});

test('from 24 to 250 columns every row fits, labels stay distinct and columns line up', () => {
  const board = openBoard(AWKWARD);
  for (let width = 24; width <= 250; width += width < 70 ? 1 : 9) {
    board.send({kind: 'resize', size: {width, height: 24}});
    expect(Math.max(...board.lines().map((line) => stringWidth(line)))).toBeLessThan(width);
    const rows = board.lines().filter((line) => /^ [› ] \d [●◐✓] /.test(line));
    const names = rows.map((row) => row.slice(7).split(/ {2}| •/)[0]);
    expect(new Set(names).size, `at ${width}:\n${rows.join('\n')}`).toBe(AWKWARD.length);
    const ageColumns = rows.map((row) => stringWidth(row.slice(0, row.indexOf(' 0s') + 1)));
    expect(new Set(ageColumns).size).toBe(1);
  }
});

test('columns are dropped before a label is cut', () => {
  const board = openBoard(sessionsOf({label: 'sixteen-letters!', detail: 'Busy'}), {width: 24});
  expect(board.screen()).toContain('◐ sixteen-letters!\n');
});

test('no view at any size overflows, or lets a control character through', () => {
  const hostile = fc.string({
    unit: fc.constantFrom('\u001B[2J', '\u202E', '\r', '\n', '\t', '\u009B', '字', 'e\u0301', 'ab '),
  });
  const keys = fc.array(fc.constantFrom('space', 'y', 'a', '>', '?', 'G', 'j', '/', '3', 'escape'), {
    maxLength: 4,
  });
  const size = fc.record({width: fc.integer({min: 2, max: 120}), height: fc.integer({min: 1, max: 30})});
  const property = fc.property(hostile, fc.nat(3), keys, size, (text, kind, pressed, {width, height}) => {
    const request = [
      aRequest({
        command: text,
        fields: [{name: text, value: text}],
        offers: [{kind: 'rule', text}],
        subagent: text,
      }),
      aRequest({body: {type: 'edit', path: text, edits: [{before: 'a', after: text}]}}),
      aRequest({kind: 'plan', body: {type: 'plan', plan: text}}),
      aQuestion({text, header: text, options: [text, 'b']}),
    ][kind];
    const board = openBoard([asking({...request, summary: ''}, {cwd: text})], {width, height});
    board.press(...pressed);
    expect(board.lines()).toHaveLength(height);
    expect(Math.max(...board.lines().map((line) => stringWidth(line)))).toBeLessThan(width);
    expect(board.lines().join('')).not.toMatch(/\p{C}/u);
  });
  fc.assert(property, {seed: 1, numRuns: 150});
});

test('without colour there is still bold, and with it amber where the terminal has it', () => {
  const board = openBoard(AWKWARD);
  const codes = (palette) =>
    new Set(
      board
        .lines(palette)
        .join('')
        .match(/(?<=\u001B\[)[\d;]+/g),
    );
  expect(codes('mono')).toEqual(new Set(['0', '1', '2', '7']));
  expect(codes('basic')).toContain('33');
  expect(codes('rich')).toContain('38;5;172');
});

test('an empty board says what to do, and a tiny one the size it needs', () => {
  expect(openBoard([]).screen()).toContain('Start your agent');
  expect(openBoard([], {width: 20}).screen()).toContain('Needs 24x6');
});

test.each([
  [40, 'keys are ignored. Pause, or press esc.'],
  [30, '…'],
])('at %i columns, the message under a request is whole, or shows that it was cut', (width, end) => {
  const board = openBoard([asking(aRequest())], {width});
  board.type('hello');
  expect(board.lines().at(-1).trimEnd().slice(-end.length)).toBe(end);
});

test('before setup, a line says so and the footer offers it', () => {
  const board = openBoard(sessionsOf({}), {notes: [{id: 'setup', level: 'info', text: 'Watching only.'}]});
  expect(board.screen()).toMatch(/Watching only\.[^]*s set up/);
});

test.each([1, 5, 12])(
  'a popup of the height that %i sessions ask for shows each row and the whole request',
  (count) => {
    const request = aRequest({command: 'cd app\nnpm ci\nnpm test', fields: [{name: 'timeout', value: '9'}]});
    const sessions = sessionsOf({state: 'approval', requests: [request]}, ...Array(count - 1).fill({}));
    const board = openBoard(sessions, {
      mode: 'popup',
      width: 98,
      height: popupHeight(aBoard({sessions})) - 2,
    });
    expect(board.screen()).toContain(`project-${count} `);
    expect(board.lines().at(-1)).toContain('y allow');
    expect(board.lines().filter((line) => line === '').length).toBeLessThanOrEqual(2);
  },
);

test('notes never crowd out the rows, and the help has them in full', () => {
  const notes = Array.from({length: 9}, (_, index) => ({
    id: 'health',
    level: 'warning',
    text: `Fault ${index}.`,
  }));
  const board = openBoard(sessionsOf({}), {notes, height: 16});
  expect(board.screen()).toMatch(/Fault 2\.\n … \? shows all notes[^]*project-1/);
  board.press('?');
  expect(board.screen()).toContain('Fault 8.');
});

test("today's cost ends in a plus when it leaves out a model without a price", () => {
  const usage = {todayUsd: 1.5, isPartial: true, limits: []};
  expect(openBoard([], {usage}).lines()[0]).toMatch(/today \$1\.50\+$/);
});

test('at 80 columns a long label costs the meter rather than the command, and tab is offered', () => {
  const request = aRequest({command: 'npm run test:integration', offers: [{kind: 'rule', text: 'Allow'}]});
  const sessions = sessionsOf(
    {state: 'approval', requests: [request], context: {tokens: 1, share: 0.43}},
    {state: 'question', label: 'infra-terraform-modules'},
  );
  const lines = openBoard(sessions, {width: 80}).lines();
  expect(lines[2]).toContain('Bash npm run test:integration');
  expect(lines.at(-1)).toMatch(/y allow.*a always.*⏎ jump +tab next +\? keys/);
});

test('only the rarer agent is named', () => {
  const tags = (...agents) =>
    openBoard(sessionsOf(...agents.map((agent) => ({agent}))))
      .screen()
      .match(/claude|codex/g);
  expect(tags('codex', 'codex')).toBeNull();
  expect(tags('codex', 'claude', 'codex')).toEqual(['claude']);
  expect(tags('codex', 'claude')).toEqual(['codex']);
});

test("a narrow page's title does not end in a separator", () => {
  const board = openBoard(sessionsOf({label: 'billing-service', title: 'Fix refunds'}), {width: 34});
  board.press('i');
  expect(board.lines()[1]).toMatch(/^ ── billing-service ─+$/);
});
