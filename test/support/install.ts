import fs from 'node:fs';
import path from 'node:path';
import {expect} from 'vitest';
import {CLI} from './sandbox.ts';

export const CLAUDE_SETTINGS = '.claude/settings.json';
export const CODEX_HOOKS = '.codex/hooks.json';
export const DATA = '.local/share/bellboard';

/** The command that setup registered for an event. */
export function registeredCommand(sandbox, event = 'Stop', file = CLAUDE_SETTINGS) {
  return JSON.parse(sandbox.read(file)).hooks[event].at(-1).hooks[0].command;
}

/** Runs Claude Code's registered hook as Claude Code does: with `args`, without a shell. */
export function runRegisteredHook(sandbox, options) {
  const {command, args} = JSON.parse(sandbox.read(CLAUDE_SETTINGS)).hooks.Stop.at(-1).hooks[0];
  return args ? sandbox.run(command, args, options) : sandbox.run('/bin/sh', ['-c', command], options);
}

/**
 * A package outside the checkout that was built `laterMs` after this one, or before it when that is negative. Gives its
 * CLI. A second package with the same `name` replaces the first, as `npm install` does.
 */
export function anotherBuild(sandbox, laterMs, name = `build-${laterMs}`) {
  const folder = path.join(sandbox.root, name, 'dist');
  const [stamp, builtAtMs] = /builtAtMs: ?([\de]+)/.exec(fs.readFileSync(CLI, 'utf8'));
  fs.cpSync(path.dirname(CLI), folder, {recursive: true});
  for (const each of fs.readdirSync(folder, {recursive: true}).filter((file) => file.endsWith('.cjs'))) {
    const file = path.join(folder, each);
    sandbox.write(file, sandbox.read(file).replaceAll(stamp, `builtAtMs:${Number(builtAtMs) + laterMs}`));
  }
  return path.join(folder, 'bellboard.cjs');
}

/** The findings of `doctor` that are not ok, each as one text. It checks that the exit code agrees with them. */
export async function doctorProblems(sandbox, options = {}) {
  const {stdout, stderr, exitCode} = await sandbox.bellboard(['doctor', '--json'], options);
  expect(stderr).toBe('');
  const {ok, checks} = JSON.parse(stdout);
  const hasFault = checks.some(({level}) => level === 'fault');
  expect([ok, exitCode]).toEqual(hasFault ? [false, 1] : [true, 0]);
  return checks
    .filter(({level}) => level !== 'ok')
    .map(({level, name, text, repair = ''}) => `${level} ${name}: ${text} ${repair}`)
    .join('\n');
}
