import {expect, test} from 'vitest';
import {REPEATED_FLAGS as CLAUDE} from '../../../src/agents/claude/resume/flags.ts';
import {REPEATED_FLAGS as CODEX} from '../../../src/agents/codex/resume/flags.ts';
import {pickFlags} from '../../../src/agents/shared/launch-flags.ts';

test.each([
  [CLAUDE, ['fix it', '--effort=high', '--ide'], ['--effort', 'high', '--ide']],
  [CLAUDE, ['--add-dir', '../a', '/b', '--verbose'], ['--add-dir', '/a', '--add-dir', '/b', '--verbose']],
  [CLAUDE, ['--dangerously-skip-permissions', '--allow-dangerously-skip-permissions'], []],
  [CLAUDE, ['--permission-mode', 'bypassPermissions', '--allowedTools', 'Bash', '--settings', 'a.json'], []],
  [CLAUDE, ['--append-system-prompt', 'be brief', '-p', 'hello', '--resume', 'other', '--fork-session'], []],
  [CLAUDE, ['--mcp-config', '{"key":"secret"}', 'mcp.json'], ['--mcp-config', '/work/mcp.json']],
  [CLAUDE, ['--effort', '--dangerously-skip-permissions', '--tools=--bare', 'constructor'], []],
  [CLAUDE, ['--', '--ide'], []],
  [CODEX, ['-s', 'workspace-write', '--search', 'fix it'], ['-s', 'workspace-write', '--search']],
  [CODEX, ['-a', 'never', '--sandbox=danger-full-access', '--yolo', '-c', 'a=b', '-p', 'risky'], []],
])('only allowed flags are repeated (case %#)', (rules, args, expected) => {
  expect(pickFlags(args, rules, '/work', true)).toEqual(expected);
  // Stored flags are checked again before they are used.
  expect(pickFlags(expected, rules, '/elsewhere', true)).toEqual(expected);
});

test('the words of a prompt are not taken for flags where arguments are split at spaces', () => {
  const args = '--ide explain why --add-dir / is risky'.split(' ');
  expect(pickFlags(args, CLAUDE, '/work', false)).toEqual(['--ide']);
});
