import {spawn} from 'node:child_process';
import path from 'node:path';
import {expect, onTestFinished, test} from 'vitest';
import {REPEATED_FLAGS as CLAUDE, withPlanMode} from '../../../src/agents/claude/resume/flags.ts';
import {REPEATED_FLAGS as CODEX} from '../../../src/agents/codex/resume/flags.ts';
import {checkStoredFlags, pickFlags, readLaunchArguments} from '../../../src/agents/shared/launch-flags.ts';
import {waitForStart} from '../../support/wait.ts';

const [ROOT, A, B, MCP, GONE] = ['/', '/a', '/b', '/work/mcp.json', '/gone/mcp.json'].map((each) =>
  path.resolve(each),
);

test.each([
  [CLAUDE, ['fix it', '--effort=high', '--ide'], ['--effort', 'high', '--ide']],
  [CLAUDE, ['--add-dir', '../a', '/b', '--verbose'], ['--add-dir', A, '--add-dir', B, '--verbose']],
  [CLAUDE, ['--dangerously-skip-permissions', '--allow-dangerously-skip-permissions'], []],
  [CLAUDE, ['--permission-mode', 'bypassPermissions', '--allowedTools', 'Bash', '--settings', 'a.json'], []],
  [CLAUDE, ['--append-system-prompt', 'be brief', '-p', 'hello', '--resume', 'other', '--fork-session'], []],
  [CLAUDE, ['--mcp-config', '{"key":"secret"}', 'mcp.json'], ['--mcp-config', MCP]],
  [CLAUDE, ['--effort', '--dangerously-skip-permissions', '--tools=--bare', 'constructor'], []],
  [CLAUDE, ['--', '--ide'], []],
  [CODEX, ['-s', 'workspace-write', '--search', 'fix it'], ['-s', 'workspace-write', '--search']],
  [CODEX, ['-a', 'never', '--sandbox=danger-full-access', '--yolo', '-c', 'a=b', '-p', 'risky'], []],
])('only allowed flags are repeated (case %#)', (rules, args, expected) => {
  expect(pickFlags(args, rules, '/work', true)).toEqual(expected);
  // Stored flags are checked again before they are used.
  expect(pickFlags(expected, rules, '/elsewhere', true)).toEqual(expected);
});

test.each([
  ['--ide', 'plan', '--ide --permission-mode plan'],
  ['--permission-mode default --ide', 'plan', '--ide --permission-mode plan'],
  ['--permission-mode plan --ide', 'accept edits', '--ide'],
  ['--permission-mode plan', null, '--permission-mode plan'],
])('a session that started with %j and ended in the mode %j is resumed with %j', (flags, mode, expected) => {
  expect(checkStoredFlags(withPlanMode(flags.split(' '), mode), CLAUDE, '/').flags.join(' ')).toBe(expected);
});

const ID = '01a2d645-7a00-7000-8000-000000000001';

test.each([
  [CLAUDE, '--ide explain why --add-dir / is risky', '--ide', ['--add-dir']],
  [CLAUDE, '--ide --add-dir / My Files --verbose', '--ide', ['--add-dir', '--verbose']],
  [CLAUDE, '--plugin-dir=/ - old', '', ['--plugin-dir']],
  [CLAUDE, '--disallowedTools Bash(git push)', '', ['--disallowedTools']],
  [CLAUDE, '--tools', '', ['--tools']],
  [
    CLAUDE,
    `--resume ${ID} --model opus --add-dir / --effort low fix it`,
    `--add-dir ${ROOT} --effort low`,
    [],
  ],
  [CODEX, `resume ${ID} -s read-only --cd /My Files`, '-s read-only', []],
])(
  'where arguments are split at spaces, an inexact flag is left out and named (case %#)',
  (rules, line, kept, named) => {
    const {flags, notes} = checkStoredFlags(pickFlags(line.split(' '), rules, '/', false), rules, '/');
    expect(flags.join(' ')).toBe(kept);
    expect(notes).toEqual(named.map((name) => `${name} is left out, because it could not be read exactly.`));
  },
);

test('a flag whose path is gone is left out and named', () => {
  expect(checkStoredFlags(['--mcp-config', '/gone/mcp.json', '--add-dir', '/'], CLAUDE, '/')).toEqual({
    flags: ['--add-dir', ROOT],
    notes: [`--mcp-config is left out, because ${GONE} is missing.`],
  });
});

// Only Linux gives another process's arguments exactly.
test.skipIf(process.platform !== 'linux')(
  'an empty value, which turns every tool off, is repeated',
  async () => {
    const flags = ['--setting-sources', '', '--tools', ''];
    const child = spawn('sh', ['-c', 'read line', ...flags]);
    onTestFinished(() => void child.kill());
    await waitForStart(child.pid);
    const stored = pickFlags(readLaunchArguments(child.pid!), CLAUDE, '/');
    expect(checkStoredFlags(stored, CLAUDE, '/').flags).toEqual(flags);
  },
);
