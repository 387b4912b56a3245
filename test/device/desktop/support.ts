import fs from 'node:fs';
import path from 'node:path';
import {onTestFinished, vi} from 'vitest';
import {createLocation} from '../../../src/core/terminal-location.ts';
import {shellQuote} from '../../../src/core/text.ts';
import {probePresence} from '../../../src/device/desktop/presence.ts';
import {stopHelpers} from '../../../src/system/helper.ts';
import {aSession} from '../../support/builders.ts';
import {osascriptCommand} from '../../support/macos/desktop.ts';
import {enterSandbox} from '../../support/scratch.ts';

/** An alert with plain defaults. */
export function anAlert(fields = {}): any {
  const text = {title: 'billing-api needs permission', body: 'npm test'};
  return {key: 'need-1', level: 'need', reminder: 0, session: null, ...text, ...fields};
}

/**
 * Puts a shell script first on the sandbox's PATH. `calls()` gives the arguments of each run. A stand-in for `osascript`
 * also runs bellboard's helpers, which are not among its calls, and which answer as `setMacDesktop` says.
 */
export function standIn(sandbox, program, script = '') {
  const file = path.join(sandbox.bin, program);
  const record = `printf '%s\\0' "$@" '<end>' >> "$0.calls"`;
  fs.writeFileSync(`${file}.calls`, '');
  const helper = program === 'osascript' ? `[ "$1" = -l ] && ${osascriptCommand(sandbox)}\n` : '';
  fs.writeFileSync(file, `#!/bin/sh\n${helper}${record}\n${script}\n`, {mode: 0o755});
  const calls = () => fs.readFileSync(`${file}.calls`, 'utf8').split('<end>\0').slice(0, -1);
  return {file, calls: () => calls().map((call) => call.split('\0').slice(0, -1))};
}

/** A sandbox whose PATH holds stand-ins alone, on a platform that this process claims to be until the test ends. */
export function enterPlatform(platform, env = {}) {
  const sandbox = enterSandbox({env});
  vi.stubEnv('PATH', sandbox.bin);
  onTestFinished(stopHelpers);
  const real = process.platform;
  Object.defineProperty(process, 'platform', {value: platform});
  onTestFinished(() => void Object.defineProperty(process, 'platform', {value: real}));
  return sandbox;
}

/** A script for `standIn` that prints the answer of the first pattern that its arguments hold, and fails for any other. */
export function answers(table) {
  const cases = Object.entries<any>(table).map(([words, answer]) => {
    const text = typeof answer === 'string' ? answer : JSON.stringify(answer);
    return `*${shellQuote(words)}*) printf '%s\\n' ${shellQuote(text)};;`;
  });
  return `case "$*" in\n${cases.join('\n')}\n*) exit 1;;\nesac`;
}

/** A session of this machine in a terminal with these variables. */
export function sessionAt(pid, env = {}) {
  return aSession({id: `claude-${pid}`, location: createLocation(env, pid)});
}

/** The ids of the sessions that the probes find watched. */
export async function watchedOf(...sessions) {
  return [...(await probePresence(sessions)).watched];
}
