import {describe, expect, test} from 'vitest';
import {SAMPLE_KINDS} from '../../../src/alerts/model/samples.ts';
import {alertsCommands} from '../../../src/alerts/commands/specs.ts';
import {fakeClaude} from '../../support/fake-claude.ts';
import {CLI} from '../../support/sandbox.ts';
import {useSandbox} from '../../support/scratch.ts';
import {recordAlerts} from '../../support/sidecar.ts';
import {createTmux} from '../../support/tmux.ts';

function begin() {
  const sandbox = useSandbox();
  const say = async (...args) => {
    const {stdout, stderr, exitCode} = await sandbox.bellboard(args);
    return exitCode === 0 ? stdout : `exit ${exitCode}: ${stderr}`;
  };
  return {sandbox, say};
}

test('one session is muted and unmuted by its label', async () => {
  const {sandbox, say} = begin();
  for (const project of ['api', 'web']) fakeClaude(sandbox, {project});
  const muted = async () =>
    (await sandbox.status()).sessions.filter((row) => row.muted).map(({label}) => label);
  expect(await say('mute', '45m', '--session', 'web')).toMatch(/^web is muted until .*\d\d:\d\d\.$/);
  expect(await muted()).toEqual(['web']);
  expect(await say('unmute', '--session', 'web')).toBe('web is unmuted.');
  expect(await muted()).toEqual([]);
});

test.each([
  [['mute', 'soon'], '"soon" is not a duration'],
  [['mute', '--session', '9'], 'There is no session "9"'],
  [['jump', 'nowhere'], 'There is no session "nowhere"'],
  [['test', 'loud'], 'There is no kind of alert "loud". Use one of: approval,'],
])('%j is refused', async (args, message) => {
  expect(await begin().say(...args)).toContain(`exit 1: bellboard: ${message}`);
});

test('jump goes for what needs the user, and says so when nothing does', async () => {
  const {sandbox, say} = begin();
  fakeClaude(sandbox, {project: 'api'});
  expect(await say('jump')).toBe('Nothing needs you.');
  fakeClaude(sandbox, {project: 'web'}).setStatus('waiting', {waitingFor: 'permission prompt'});
  expect(await say('jump')).toContain('exit 1: bellboard: web: ');
});

test('the shell completes every kind of test', () => {
  expect(alertsCommands.find(({name}) => name === 'test').words).toEqual(SAMPLE_KINDS);
});

describe('test', () => {
  test('fires each kind', async () => {
    const {sandbox, say} = begin();
    const alerts = recordAlerts(sandbox);
    await say('away');
    const shell = process.platform === 'win32' ? 'powershell.exe' : '/bin/sh';
    expect(await say('test')).toContain(
      `approval: your alert command (${shell}), because you said that you are away`,
    );
    expect(new Set(alerts.all().map(({title}) => title)).size).toBe(SAMPLE_KINDS.length);
  });

  test('obeys a mute, and the log says so', async () => {
    const {sandbox, say} = begin();
    const alerts = recordAlerts(sandbox);
    expect(await say('mute')).toBe('Everything is muted until `bellboard unmute`.');
    await say('test', 'done');
    expect(alerts.all()).toEqual([]);
    expect(await say('log')).toMatch(
      /\d\d:\d\d +not sent +test +done: no alert, because everything is muted$/,
    );
    await say('test', 'error');
    expect(await say('log')).toMatch(/^.* error: no alert, .*\(also 1 earlier alert\)\n\n.*log --all/);
    expect(await say('log', '--all')).toMatch(/done: no alert.*\n.*error: no alert/);
    await say('unmute');
    await say('test', 'done');
    expect(JSON.parse(await say('log', '--json')).entries).toMatchObject([
      {kind: 'silence', session: 'test', text: 'done: silent, as everything is muted'},
      {kind: 'silence'},
      {kind: 'alert'},
    ]);
  });

  // The terminal is tmux, which only the Linux machines that run these tests have.
  test.runIf(process.platform === 'linux')(
    'in a terminal, the log wraps between words, under the start of its text',
    async () => {
      const {sandbox, say} = begin();
      await say('mute');
      await say('test', 'done');
      const command = ['sh', '-c', '"$0" "$1" log; cat', process.execPath, CLI];
      const pane = await createTmux(sandbox).open(command, {width: 60});
      await pane.waitForText(/not sent +test +done: no alert,.*\n {20,}[a-z ]*muted$/m);
    },
  );

  test('fails when a channel does', async () => {
    const {sandbox, say} = begin();
    const complain =
      process.platform === 'win32' ? "[Console]::Error.WriteLine('no such hook')" : 'echo no such hook >&2';
    recordAlerts(sandbox, {command: `${complain}; exit 1`});
    expect(await say('test', 'error')).toMatch(/^exit 1: error: the command failed.*no such hook/);
  });
});
