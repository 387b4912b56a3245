import fc from 'fast-check';
import {expect, test} from 'vitest';
import {lineWidth} from '../../../src/core/terminal-text/line.ts';
import {layoutConversation, layoutMarkdown} from '../../../src/tui/conversation/layout.ts';

const toText = (lines) =>
  lines.map((line) =>
    line
      .map(({text}) => text)
      .join('')
      .trimEnd(),
  );
const render = (markdown, width = 40) => toText(layoutMarkdown(markdown, width));
const call = (tool, summary, fields = {}) => ({
  kind: 'tool',
  tool,
  summary,
  status: 'done',
  changes: [],
  ...fields,
});

test('Markdown is rendered without its marks', () => {
  const markdown = [
    '# Plan',
    'Batch **the** `prices` of __init__, see [docs](https://example.com). ⚠️',
    '3. One\n   - nested item that is long enough to be wrapped\n7. Two',
    '- [x] done\n- [ ] open',
    '> Quoted',
    '```sh\nnpm *test*\n```',
    '| File | Lines |\n|---|--:|\n| cart.ts | 12 |',
  ].join('\n\n');
  expect(render(markdown).join('\n')).toMatchInlineSnapshot(`
    "Plan

    Batch the prices of __init__, see docs
    (https://example.com). ⚠

    3. One
       • nested item that is long enough to
         be wrapped
    7. Two

    [x] done
    [ ] open

    │ Quoted

      sh
      npm *test*

    File    │ Lines
    ────────┼──────
    cart.ts │    12"
  `);
  expect(layoutMarkdown('a **b** `c`', 40)[0].slice(1)).toMatchObject([
    {text: 'b', bold: true},
    {},
    {role: 'accent'},
  ]);
});

test('a table wraps its cells, and becomes a list where that is not enough', () => {
  const table = '| Name | What it does |\n|---|---|\n| cart | adds up all of the prices |';
  expect(render(table, 22)).toEqual([
    'Name │ What it does',
    '─────┼────────────────',
    'cart │ adds up all of',
    '     │ the prices',
  ]);
  expect(render(table, 14).slice(0, 2)).toEqual(['Name: cart', 'What it does:']);
});

test.each([
  '<!-- SECRET -->',
  'a <span title="SECRET">b</span>',
  '[a]: https://example.com/a\n[a]: SECRET',
  '[a](https://example.com "SECRET")',
  '![SECRET](a.png)',
  '```sh SECRET\nls\n```',
  '| a |\n|---|\n| b | SECRET |',
  '~~SECRET~~',
  `${'> '.repeat(5000)}SECRET`,
  `${'*a '.repeat(30_000)} SECRET`,
])('no text of a plan is hidden, case %#', (markdown) => {
  expect(render(markdown, 200).join('')).toContain('SECRET');
});

test('any text fits the width, keeps its words, and holds nothing that a terminal acts on', () => {
  const marks = [
    '\n',
    '\n\n',
    ' ',
    '    ',
    '\t',
    '\r',
    '# ',
    '- ',
    '1. ',
    '> ',
    '*',
    '**',
    '`',
    '```',
    '|',
    '|---|',
  ];
  const others = [
    '[',
    '](',
    ')',
    '[x] ',
    '<',
    '>',
    '\\',
    '&#27;',
    '\u001B[2J',
    '\u202E',
    '\u009B',
    '猫',
    '👩‍💻',
    'Q',
    'Q',
  ];
  const markdown = fc
    .array(fc.constantFrom(...marks, ...others), {maxLength: 60, size: 'max'})
    .map((parts) => parts.join(''));
  fc.assert(
    fc.property(markdown, fc.integer({min: 20, max: 60}), (text, width) => {
      const items: any = [
        {kind: 'prompt', text},
        call(text, text),
        {kind: 'note', text},
        {kind: 'message', text},
      ];
      const lines = layoutConversation({items, hasEarlier: false}, width);
      expect(Math.max(...lines.map(lineWidth))).toBeLessThanOrEqual(width);
      expect(toText(lines).join('')).not.toMatch(/[\p{Cc}\p{Bidi_Control}]/u);
      expect(render(text, width).join('').split('Q').length).toBeGreaterThanOrEqual(text.split('Q').length);
    }),
    {seed: 7, numRuns: 1000},
  );
});

test('a turn shows its prompt, its calls in brief, each changed file once, and the whole message', () => {
  const edit = call('Edit', 'cart.ts', {changes: [{path: 'cart.ts', added: 6, removed: 1}]});
  const items: any = [
    {kind: 'prompt', text: 'Why is *checkout* slow?'},
    ...['a', 'b', 'c', 'd'].map((name) => call('Read', name)),
    edit,
    call('Bash', 'npm test', {status: 'failed'}),
    edit,
    call('Bash', 'npm test', {status: 'started'}),
    {kind: 'message', text: 'Shall I **fix** them?'},
    {kind: 'note', text: 'Interrupted', isError: false},
  ];
  expect(toText(layoutConversation({items, hasEarlier: false}, 40, 'Claude')).join('\n'))
    .toMatchInlineSnapshot(`
    "You
      Why is *checkout* slow?

    Claude
      · 3 earlier calls: 3 Read
      · Read d
      ± cart.ts +12 -2
      ✗ Bash npm test
      ◐ Bash npm test

      Shall I fix them?

      ─ Interrupted"
  `);
});
