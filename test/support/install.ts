import fs from 'node:fs';
import path from 'node:path';
import {CLI} from './sandbox.ts';

export const CLAUDE_SETTINGS = '.claude/settings.json';
export const CODEX_HOOKS = '.codex/hooks.json';
export const DATA = '.local/share/bellboard';

/** The command that setup registered for an event. */
export function registeredCommand(sandbox, event = 'Stop', file = CLAUDE_SETTINGS) {
  return JSON.parse(sandbox.read(file)).hooks[event].at(-1).hooks[0].command;
}

/** A package outside the checkout that was built `laterMs` after this one. Gives its CLI. */
export function anotherBuild(sandbox, laterMs) {
  const folder = path.join(sandbox.root, `build-${laterMs}`);
  const [stamp, builtAtMs] = /builtAtMs: ?([\de]+)/.exec(fs.readFileSync(CLI, 'utf8'));
  fs.cpSync(path.dirname(CLI), folder, {recursive: true});
  for (const name of fs.readdirSync(folder, {recursive: true}).filter((file) => file.endsWith('.cjs'))) {
    const file = path.join(folder, name);
    sandbox.write(file, sandbox.read(file).replaceAll(stamp, `builtAtMs:${Number(builtAtMs) + laterMs}`));
  }
  return path.join(folder, 'bellboard.cjs');
}
