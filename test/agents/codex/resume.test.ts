import fs from 'node:fs';
import path from 'node:path';
import {expect, test} from 'vitest';
import {findEndedRuns} from '../../../src/agents/codex/resume/ended.ts';
import {resumer} from '../../../src/agents/codex/resume/resumer.ts';
import {eventFiles} from '../../../src/agents/codex/state/records.ts';
import {directReader} from '../../../src/store/reader.ts';
import {enterSandbox} from '../../support/scratch.ts';

/** A thread's id starts with the time at which it was made, here noon on 2 January 2027. */
const ID = '01a2d645-7a00-7000-8000-000000000001';
const [TERMINAL, DAEMON] = [1, 2].map((pid) => ({pid, start: null, domain: null}));

function report(sandbox, id, {mode = 'daemon', hasTempDir = false, ...events}: any) {
  const tempDir = path.join(sandbox.home, 'codex-arg0');
  if (hasTempDir) fs.mkdirSync(tempDir, {recursive: true});
  const host = {mode, process: mode === 'daemon' ? DAEMON : TERMINAL};
  const launch = {atMs: 10, terminal: TERMINAL, host, configDir: '/c', cwd: '/w', flags: [], tempDir};
  eventFiles.report(id, {launch, ...events});
}

function listEndings(isDaemonAlive) {
  const liveness = ({pid}) => (pid === DAEMON.pid && isDaemonAlive ? 'alive' : 'dead');
  return findEndedRuns({reader: {...directReader, liveness}} as any).map(({ending}) => ending);
}

test.each([
  ['quit under the daemon', {}, true, 'exit'],
  ['was killed under the daemon', {hasTempDir: true}, true, 'abrupt'],
  ['was killed, and the daemon closed its thread', {hasTempDir: true, end: {atMs: 20}}, true, 'abrupt'],
  ['died with the daemon, and a new Codex removed its folder', {}, false, 'abrupt'],
  ['quit without the daemon', {mode: 'terminal', end: {atMs: 20}}, false, 'exit'],
  ['was killed after an earlier run quit', {mode: 'terminal', end: {atMs: 5}}, false, 'abrupt'],
])('a terminal that %s', (_name, run, isDaemonAlive, ending) => {
  report(enterSandbox(), ID, run);
  expect(listEndings(isDaemonAlive)).toEqual([ending]);
});

test('a thread that was left with /new does not close with its terminal', () => {
  const sandbox = enterSandbox();
  report(sandbox, 'a-old', {hasTempDir: true, prompt: {atMs: 20, turnId: 't1'}});
  report(sandbox, 'b-new', {hasTempDir: true, prompt: {atMs: 30, turnId: 't2'}});
  expect(listEndings(true)).toEqual(['exit', 'abrupt']);
});

test.each([
  ['never', '', '--ask-for-approval on-request'],
  ['never', '[profiles.risky]\napproval_policy = "never"', '--ask-for-approval on-request'],
  ['never', 'approval_policy = "never"', ''],
  ['on-request', '', ''],
])('the approval policy %s with the configuration %j is resumed with %j', (policy, config, flags) => {
  const sandbox = enterSandbox();
  const configDir = path.dirname(sandbox.write('.codex/config.toml', config));
  const line = JSON.stringify({type: 'turn_context', payload: {approval_policy: policy}});
  sandbox.write(`.codex/sessions/2027/01/02/rollout-${ID}.jsonl`, `${line}\n`);
  const target = {agent: 'codex', conversationId: ID, configDir, cwd: '/w', label: 'w'};
  expect(resumer.buildCommand(target, ['--yolo'])?.args.join(' ')).toBe(
    ['resume', ID, flags, '--cd /w'].filter(Boolean).join(' '),
  );
});
