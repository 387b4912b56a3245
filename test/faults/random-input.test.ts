// The small parsers. Those of hooks, transcripts, settings, streams and keys have such a test among their own.
import path from 'node:path';
import fc from 'fast-check';
import {expect, test} from 'vitest';
import {describeCall} from '../../src/agents/claude/requests/describe.ts';
import {toGrants} from '../../src/agents/claude/requests/offers.ts';
import {readHookTrust} from '../../src/agents/codex/setup/trust.ts';
import {parseInvocation} from '../../src/cli/parse.ts';
import {COMMANDS} from '../../src/cli/command-table.ts';
import {UserError} from '../../src/core/errors.ts';
import {explainExit} from '../../src/hosts/model/explain.ts';
import {parsePeriodFlags} from '../../src/usage/model/period.ts';
import {parseServer} from '../../src/device/phone/account.ts';
import {findCheckout} from '../../src/store/git.ts';
import {hasTmuxBlock, withoutTmuxBlock} from '../../src/setup/tmux-config.ts';
import {readProjectSettings} from '../../src/settings/project.ts';
import {directReader} from '../../src/store/reader.ts';
import {mangled} from '../support/mangle.ts';
import {useSandbox} from '../support/scratch.ts';

const CONTROL = /\p{Cc}/u;
const SEEDED = {seed: 9, numRuns: 200};

const check = (input, holds) => fc.assert(fc.property(input, holds), SEEDED);

/** These pieces of a format, in any order, among any other characters. */
const textOf = (...pieces) =>
  fc
    .array(
      fc.oneof(
        {arbitrary: fc.constantFrom(...pieces, '\n', '\u001B'), weight: 4},
        fc.string({unit: 'binary', maxLength: 3}),
      ),
    )
    .map((parts) => parts.join(''));

/** What a parser gives, or undefined when it refuses as it should. */
function unlessRefused(parse) {
  try {
    return parse();
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}

test("any content of git's files gives a clean branch or none", () => {
  const sandbox = useSandbox();
  check(textOf('ref: refs/heads/', 'gitdir: ', '../repo/.git', 'abcdef0'), (text) => {
    sandbox.write('repo/.git/HEAD', text);
    sandbox.write('worktree/.git', text);
    for (const folder of ['repo', 'worktree'])
      expect(findCheckout(path.join(sandbox.home, folder), directReader)?.branch ?? '').not.toMatch(CONTROL);
  });
});

test("any project's settings give a clean label or none", () => {
  const sandbox = useSandbox();
  const content = fc.oneof(textOf('{', '}', '"label":', '"', '//'), mangled({label: 'a\u001B', quiet: true}));
  check(content, (saved) => {
    sandbox.write('.bellboard.json', saved);
    expect(readProjectSettings(sandbox.home, directReader).label ?? '').not.toMatch(CONTROL);
  });
});

test("no text in Codex's configuration that does not name our hook makes it trusted", () => {
  const sandbox = useSandbox();
  sandbox.write('hooks.json', {
    hooks: {
      Stop: [{hooks: [{command: 'test ! -r /data/bellboard || exec /bin/sh /data/bellboard hook codex'}]}],
    },
  });
  check(textOf('[hooks.state."', '"]', '\ntrusted_hash = "x"\n', '\\'), (text) => {
    sandbox.write('config.toml', text);
    expect(readHookTrust(sandbox.home, directReader)).toBe('untrusted');
  });
});

test('any tmux configuration is refused or loses our block, and keeps what stands before it', () => {
  check(textOf('\n# >>> bellboard\n', '\n# <<< bellboard\n', 'set -g mouse on', '\r\n'), (text) => {
    const edited = unlessRefused(() => withoutTmuxBlock('tmux.conf', text, 'other'));
    if (edited === undefined) return;
    expect(hasTmuxBlock(edited)).toBe(false);
    expect(edited.startsWith(text.split('# >>> bellboard')[0])).toBe(true);
  });
});

test('a block without its end never takes the lines up to the next block along', () => {
  const text = '# >>> bellboard\nset -g mouse on\n# >>> bellboard\n# <<< bellboard\n';
  expect(() => withoutTmuxBlock('tmux.conf', text, '')).toThrow('is missing');
});

test('any input of a tool gives a clean summary', () => {
  const tool = fc.constantFrom(
    'Bash',
    'Edit',
    'Write',
    'AskUserQuestion',
    'ExitPlanMode',
    'WebFetch',
    'mcp__a__b',
  );
  const input = mangled({
    command: 'ls\u001B',
    file_path: '/a/b',
    old_string: 'a',
    new_string: 'b',
    content: 'c',
    plan: '# d',
    url: 'https://example.org',
    questions: [{question: 'e', header: 'f', multiSelect: true, options: [{label: 'g', description: 'h'}]}],
  });
  check(fc.tuple(tool, input), ([name, fields]) => {
    expect(describeCall(name, {...fields}, '/a').summary).not.toMatch(CONTROL);
  });
});

test('any suggestions of permissions give no more offers than there are suggestions', () => {
  const rule = {
    type: 'addRules',
    behavior: 'allow',
    destination: 'session',
    rules: [{toolName: 'Bash', ruleContent: 'ls'}],
  };
  const mode = {type: 'setMode', mode: 'acceptEdits', destination: 'session'};
  const folders = {type: 'addDirectories', directories: ['/a'], destination: 'session'};
  check(fc.array(mangled(rule, mode, folders)), (suggestions) => {
    expect(toGrants(suggestions).length).toBeLessThanOrEqual(suggestions.length);
  });
});

test('any arguments are refused, or read with no flag that the command lacks', () => {
  const words = fc.array(textOf('--', '-', '=', 'json', 'format', 'days', 'session', '__proto__'), {
    maxLength: 3,
  });
  check(fc.tuple(fc.constantFrom(...COMMANDS), words), ([spec, argv]) => {
    const flags = Object.keys(unlessRefused(() => parseInvocation(spec, argv))?.flags ?? {});
    expect(['help', 'no-color', ...Object.keys(spec.flags ?? {})]).toEqual(expect.arrayContaining(flags));
  });
});

test('any days and dates are refused, or give a span of numbers', () => {
  const date = fc.oneof(fc.stringMatching(/^\d{4}-[01]\d-[0-3]\d$/), textOf('2026', '-'));
  const days = fc.oneof(fc.stringMatching(/^-?\d{1,20}$/), textOf('1', 'e'));
  check(fc.oneof(fc.record({days}), fc.record({from: date, to: date}, {requiredKeys: []})), (flags) => {
    const span = unlessRefused(() => parsePeriodFlags(flags, Date.UTC(2026, 5, 1))) ?? {};
    expect(Object.values(span).filter((value) => !Number.isFinite(value))).toEqual([]);
  });
});

test("any server's address is refused, or has one spelling", () => {
  check(textOf('a.example', ':80', '/', '@', '?', '#', '%'), (rest) => {
    const server = unlessRefused(() => parseServer(`https://${rest}`));
    expect(server && parseServer(server)).toBe(server);
  });
});

test('whatever ssh says is explained in one clean line', () => {
  check(textOf('Permission denied', 'command not found', 'Host key verification failed'), (stderr) => {
    expect(explainExit({name: 'box'}, {exitCode: 255, stderr})).not.toMatch(CONTROL);
  });
});
