import os from 'node:os';
import path from 'node:path';
import {describe, expect, test} from 'vitest';
import {standIn} from '../../device/desktop/support.ts';
import {fakeClaude} from '../../support/fake-claude.ts';
import {CLAUDE_SETTINGS, doctorProblems} from '../../support/install.ts';
import {useSandbox} from '../../support/scratch.ts';

/** Without a terminal of its own, wherever the tests run. */
const selfcheck = (sandbox, flags, options = {}) =>
  sandbox.bellboard(['selfcheck', ...flags], {detached: true, ...options});

async function readResults(sandbox, options = {}) {
  const {stdout, stderr, exitCode} = await selfcheck(sandbox, ['--json'], options);
  const output = JSON.parse(stdout);
  expect([stderr, exitCode]).toEqual(['', output.ok ? 0 : 1]);
  return {...output, ...Object.fromEntries(output.checks.map((check) => [check.capability, check]))};
}

// These tests need a machine without a desktop, which only Linux can be.
describe.runIf(process.platform === 'linux')('selfcheck without a terminal', () => {
  test('with no desktop it tries what it can, and passes', async () => {
    const sandbox = useSandbox();
    sandbox.write(CLAUDE_SETTINGS, {});
    expect((await readResults(sandbox)).hooks).toMatchObject({
      status: 'failed',
      remedy: 'Run `bellboard setup`.',
    });
    await sandbox.bellboard(['setup', '--yes']);

    const {ok, checks} = await readResults(sandbox);
    expect(ok).toBe(true);
    expect(checks.filter(({status}) => status !== 'unavailable')).toMatchObject(
      ['process identity', 'hooks', 'file events'].map((capability) => ({capability, status: 'ok'})),
    );
  });

  test('it says what nobody confirmed, gives each failure a remedy, and fits 80 columns', async () => {
    const sandbox = useSandbox({env: {DISPLAY: ':9999'}});
    const player = standIn(sandbox, 'canberra-gtk-play');
    standIn(sandbox, 'xprintidle', 'echo 5');
    const results = await readResults(sandbox);
    expect(results).toMatchObject({
      ok: false,
      distrusted: [],
      banner: {status: 'failed', errors: ['there is no D-Bus session bus'], remedy: expect.any(String)},
      sound: {status: 'unconfirmed'},
      idle: {status: 'unconfirmed'},
    });
    expect(player.calls()).toHaveLength(1);

    const {stdout} = await selfcheck(sandbox, []);
    expect(stdout).toMatch(/^✗ Banner [^]* → Check that[^]*^\? Sound [^]*Nothing was asked/m);
    expect(stdout.split('\n').filter((line) => line.length > 80)).toEqual([]);
  });

  test('the bug report names no user, home, host, folder or topic, and has no text of a session', async () => {
    const sandbox = useSandbox({homeName: 'Ada Lovelace', env: {DISPLAY: ':9999', USER: 'alovelace'}});
    const cwd = path.dirname(sandbox.write('secret merger/.claude/settings.json', {disableAllHooks: true}));
    sandbox.write(CLAUDE_SETTINGS, {});
    sandbox.configure({phone: {server: 'http://127.0.0.1:9', topic: 'hidden-topic'}});
    await sandbox.bellboard(['setup', '--yes']);
    await fakeClaude(sandbox).hook('UserPromptSubmit', {prompt: 'confidential words'});
    const host = os.hostname();
    standIn(sandbox, 'canberra-gtk-play', `echo "denied to alovelace on ${host}, hidden-topic" >&2; exit 1`);
    standIn(sandbox, 'paplay', 'echo "in secret merger: no $HOME/x or /srv/big client/y" >&2; exit 1');
    standIn(sandbox, 'pw-play', 'exit 1');

    const {report, checks} = await readResults(sandbox, {cwd: path.dirname(cwd)});
    expect(JSON.stringify(checks)).toMatch(/secret merger[^]*alovelace[^]*big client/);
    expect(report).toMatch(/\[failed\] hooks[^]*\[failed\] sound: .*canberra-gtk-play failed: denied to/);
    expect(report).not.toMatch(/lovelace|merger|client|hidden-topic|confidential|127\.0|\//i);
    expect(report).not.toContain(`on ${host}`);
  });

  test('file events that never arrive are distrusted, polling takes over, and a later run restores trust', async () => {
    const sandbox = useSandbox();
    const silence = "require('fs').watch = () => ({on() { return this; }, close() {}});";
    const env = {NODE_OPTIONS: `--require ${sandbox.write('silence.cjs', silence)}`};
    expect((await readResults(sandbox, {env}))['file events']).toMatchObject({
      status: 'limited',
      text: expect.stringContaining('files are polled'),
    });
    expect(await doctorProblems(sandbox)).toContain('not trusted for file events');
    expect(await readResults(sandbox)).toMatchObject({'file events': {status: 'ok'}, distrusted: []});
  });
});

test("setup asks once for the user's trust in Codex's hooks", async () => {
  const sandbox = useSandbox();
  sandbox.write('.codex/config.toml', '');
  const {stdout} = await sandbox.bellboard(['setup', '--yes']);
  expect(stdout.match(/type \/hooks in Codex/g)).toHaveLength(1);
});
