import http from 'node:http';
import {describe, expect, test} from 'vitest';
import {formatClock, HOUR_MS} from '../../../src/core/time.ts';
import {fakeClaude} from '../../support/fake-claude.ts';
import {CLAUDE_SETTINGS, doctorProblems} from '../../support/install.ts';
import {enterSandbox} from '../../support/scratch.ts';
import {recordAlerts} from '../../support/sidecar.ts';

const only = (...need) => ({nearby: {need}, away: {need}});

async function setUp(settings, options = {sidecar: true}) {
  const sandbox = enterSandbox(options);
  sandbox.write(CLAUDE_SETTINGS, {});
  sandbox.configure(settings);
  expect(await sandbox.bellboard(['setup', '--yes'])).toMatchObject({exitCode: 0});
  return sandbox;
}

// These tests need a machine without a desktop, which only Linux can be.
describe.runIf(process.platform === 'linux')('doctor', () => {
  test('says that everything is muted, and that the quiet hours have begun', async () => {
    const hours = (from, to) => [from, to].map((n) => formatClock(Date.now() + n * HOUR_MS)).join('-');
    const sandbox = await setUp({alerts: {quietHours: hours(2, 3)}});
    expect(await doctorProblems(sandbox)).toBe('');
    sandbox.configure({alerts: {quietHours: hours(-2, 2)}});
    await sandbox.bellboard(['mute', '1h']);
    expect(await doctorProblems(sandbox)).toMatch(
      /^warning Alerts: Everything is muted until .*\nwarning Alerts: It is within your quiet hours/,
    );
  });

  test('finds a routing table that is empty, or names only channels that are off', async () => {
    const sandbox = await setUp({alerts: only()}, {sidecar: false});
    for (const alerts of [only(), only('phone', 'command')]) {
      sandbox.configure({alerts});
      expect(await doctorProblems(sandbox)).toContain('fault Alerts: The alert settings name no channel');
    }
    sandbox.configure({alerts: {nearby: {need: []}}});
    expect(await doctorProblems(sandbox)).toContain('No channel delivers an alert while you are nearby');
  });

  test('finds that no channel can deliver without a desktop and a terminal, until a command works', async () => {
    const sandbox = await setUp({});
    fakeClaude(sandbox);
    expect(await doctorProblems(sandbox)).toMatch(/No terminal is attached[^]*fault Alerts: No channel can/);
    sandbox.configure({alerts: {command: 'no-such-notifier --now'}});
    expect(await doctorProblems(sandbox)).toMatch(
      /fault Command: .*not found[^]*fault Alerts: No channel can/,
    );
    sandbox.configure({alerts: {command: 'cat >/dev/null'}});
    expect(await doctorProblems(sandbox)).not.toContain('fault');
  });

  test('finds a desktop that cannot show a banner', async () => {
    const sandbox = await setUp({alerts: only('banner')}, {sidecar: false});
    const env = {DISPLAY: ':9999', DBUS_SESSION_BUS_ADDRESS: `unix:path=${sandbox.root}/no-bus`};
    expect(await doctorProblems(sandbox, {env})).toMatch(/fault Banner: No banner[^]*No channel can/);
  });

  test("asks the phone's server before any push has failed, and sends none", async () => {
    const requests = [];
    let status = 200;
    const server = http.createServer((request, response) => {
      requests.push(request.method);
      response.writeHead(status).end('{}');
    });
    await new Promise((listening) => server.listen(0, '127.0.0.1', () => listening(true)));
    const phone = {
      enabled: true,
      server: `http://127.0.0.1:${(server.address() as any).port}`,
      topic: 'made-up',
    };
    const sandbox = await setUp({phone, alerts: only('phone')});
    sandbox.onDispose(() => server.close());
    expect(await doctorProblems(sandbox)).toBe('');
    status = 401;
    expect(await doctorProblems(sandbox)).toMatch(/fault Phone: .*refused the login[^]*No channel can/);
    server.close();
    expect(await doctorProblems(sandbox)).toMatch(/fault Phone: .*cannot be reached[^]*No channel can/);
    expect(requests).not.toContain('POST');
  });
});

test('setup does not mark working alerts as a warning', async () => {
  const sandbox = enterSandbox({sidecar: true});
  sandbox.write('.claude/settings.json', {});
  recordAlerts(sandbox);
  const {stdout} = await sandbox.bellboard(['setup', '--yes']);
  expect(stdout).toMatch(/^✓ Alerts +Channels in use/m);
});
