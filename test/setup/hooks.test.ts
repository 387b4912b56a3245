import fc from 'fast-check';
import {expect, test} from 'vitest';
import {installer} from '../../src/agents/claude/setup/installer.ts';
import {settingsSchema} from '../../src/settings/model/schema.ts';
import {hookCommand, parseStatusLine, statusLineCommand} from '../../src/setup/hook-command.ts';
import {movesOtherHooks, withHooks, withoutHooks} from '../../src/setup/hooks.ts';
import {statusLineChange, withoutStatusLine} from '../../src/setup/status-line.ts';

// On Windows this is the form with no separate arguments. `windows-hooks.test.ts` covers the other.
const {command} = hookCommand({...installer, takesHookArguments: undefined});
const entries = installer.hooks(settingsSchema.parse({}));
const install = (text, wanted = entries, original = text) =>
  withHooks('f.json', text, original, wanted, {command});
const remove = (text, original) => withoutStatusLine(withoutHooks('f.json', text, original), original);
const parse = (text) => JSON.parse(text.replace(/^\uFEFF/, ''));
const theirs = {hooks: [{type: 'command', command: 'say done'}]};

const groups = fc.array(fc.constantFrom(theirs, {matcher: 'Bash', hooks: []}), {maxLength: 2});
const content = fc.record(
  {
    model: fc.jsonValue({maxDepth: 2}),
    hooks: fc.dictionary(fc.constantFrom('Stop', 'PreToolUse', 'SessionStart'), groups),
    statusLine: fc.oneof(
      fc.constantFrom(null, {}),
      fc.record(
        {
          type: fc.constant('command'),
          command: fc.string({unit: 'grapheme'}),
          refreshInterval: fc.integer({min: 1, max: 9}),
        },
        {requiredKeys: ['type', 'command']},
      ),
    ),
    env: fc.constant({A: 'é'}),
  },
  {requiredKeys: []},
);

/** Settings as people and programs save them. */
const saved = fc
  .tuple(
    content,
    fc.constantFrom('', '  ', '    ', '\t'),
    fc.constantFrom('\n', '\r\n'),
    fc.constantFrom('', '\uFEFF'),
    fc.constantFrom('', '\n', ' \n\n'),
    fc.constantFrom('', ' ', '\n'),
  )
  .map(([value, indent, lineBreak, bom, end, inside]) => {
    const text = JSON.stringify(value, null, indent).replace(
      /(?<=^|[^\\]": ?)([[{])([\]}])(?=[,\n}]|$)/g,
      `$1${inside}$2`,
    );
    return bom + (text + end).replaceAll('\n', lineBreak);
  });

test('install and uninstall give back the same bytes, and installing twice changes nothing', () => {
  fc.assert(
    fc.property(fc.oneof(saved, fc.constantFrom('', '\n', '\uFEFF')), fc.boolean(), (original, hasLine) => {
      const setUp = (text) => {
        const hooked = install(text, entries, original);
        return hasLine ? statusLineChange('f.json').edit(hooked, original) : hooked;
      };
      const installed = setUp(original);
      for (const {event} of entries)
        expect(parse(installed).hooks[event].at(-1).hooks[0].command).toBe(command);
      expect(setUp(installed)).toBe(installed);
      expect(remove(installed, original)).toBe(original);
    }),
    {seed: 1, numRuns: 150},
  );
});

test("installing moves no one else's hook, and keeps the file's line breaks", () => {
  const original = JSON.stringify({hooks: {Stop: [theirs]}}, null, '\t').replaceAll('\n', '\r\n');
  const installed = install(original);
  expect(movesOtherHooks(original, installed)).toBe(false);
  expect(installed).toBe(JSON.stringify(parse(installed), null, '\t').replaceAll('\n', '\r\n'));
});

test('what the user changed after setup survives uninstall', () => {
  const original = '{\n  "model": "opus",\n  "hooks": {}\n}\n';
  const edited = install(original).replace('"opus"', '"haiku" ,  "a":1');
  expect(remove(edited, original)).toBe('{\n  "model": "haiku" ,  "a":1,\n  "hooks": {}\n}\n');
});

test('a hook that was added after ours, or into our group, stays', () => {
  const settings = parse(install('{}'));
  settings.hooks.Stop.push(theirs);
  settings.hooks.SessionEnd[0].hooks.push(theirs.hooks[0]);
  const before = JSON.stringify(settings);
  const after = remove(before, '{}');
  expect(parse(after)).toEqual({hooks: {Stop: [theirs], SessionEnd: [theirs]}});
  expect(movesOtherHooks(before, after)).toBe(true);
});

test('a changed hook is renewed in its place, and one that is no longer wanted goes', () => {
  const extra = {event: 'PreToolUse', matcher: 'Bash', options: {}};
  const settings = parse(install('{}', [{event: 'Stop', options: {timeout: 1}}, extra]));
  settings.hooks.Stop.push(theirs);
  expect(parse(install(JSON.stringify(settings), [{event: 'Stop', options: {timeout: 2}}], '{}'))).toEqual({
    hooks: {Stop: [{hooks: [{type: 'command', command, timeout: 2}]}, theirs]},
  });
});

test("another machine's hooks in a shared file are left to it", () => {
  const remote = '/Users/dev/.local/share/bellboard/bin/bellboard';
  const shared = withHooks('f.json', '{}', '{}', entries, {
    command: `test ! -r ${remote} || exec /bin/sh ${remote} hook claude`,
  });
  expect(parse(install(shared)).hooks.Stop).toHaveLength(2);
  expect(remove(install(shared), shared)).toBe(shared);
});

test('of two "hooks" keys, the one that the agent reads is edited', () => {
  expect(parse(install('{"hooks": {}, "hooks": {}}')).hooks.Stop).toHaveLength(1);
});

test.each([
  ['{\n  "a": 1,\n}', 'f.json:3:1: a key in double quotes should be here; look for an extra comma'],
  ['{\n  // mine\n}', 'f.json:2:3: the agent allows no comments'],
  ['{"a": [1', 'f.json:1:9: a closing ] is missing'],
  ['[]', 'f.json: it must contain one object'],
  ['{"hooks": []}', '"hooks" must be an object'],
  ['{"hooks": {"Stop": {}}}', '"hooks.Stop" must be an array'],
  ['['.repeat(100_000), 'nested too deeply'],
])('refusal %# names the place', (text, message) => {
  expect(() => install(text)).toThrow(message);
});

test('damaged text is either refused or edited into valid JSON', () => {
  const damage = fc.tuple(saved, fc.nat(), fc.string({maxLength: 2}));
  fc.assert(
    fc.property(damage, ([text, at, junk]) => {
      const damaged = text.slice(0, at % text.length) + junk + text.slice((at % text.length) + 1);
      let outcome;
      try {
        outcome = parse(install(damaged)).hooks.Stop.at(-1).hooks[0].command;
      } catch (error) {
        outcome = error.name;
      }
      expect([command, 'UserError']).toContain(outcome);
    }),
    {seed: 2, numRuns: 150},
  );
});

test('our status line carries any command unchanged', () => {
  const previous = fc.string({
    minLength: 1,
    unit: fc.constantFrom("'", '"', '\\', '\n', ' ', ';', '$', 'a', 'é'),
  });
  fc.assert(
    fc.property(previous, (text) => {
      expect(parseStatusLine(statusLineCommand(text))).toEqual({previous: text});
    }),
    {seed: 3},
  );
});
