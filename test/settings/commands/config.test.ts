import {expect, test} from 'vitest';
import {CLAUDE_SETTINGS} from '../../support/install.ts';
import {useSandbox} from '../../support/scratch.ts';

const FILE = '.config/bellboard/config.json';

test('config sets, gets and unsets, and shows a secret only when asked for it by name', async () => {
  const sandbox = useSandbox();
  const config = async (...args) => (await sandbox.bellboard(['config', ...args])).stdout;
  const [said] = await Promise.all([
    config('set', 'phone.topic', '424242'),
    config('set', 'hosts.dev.example', '{}'),
  ]);
  expect(JSON.parse(sandbox.read(FILE))).toEqual({phone: {topic: '424242'}, hosts: {'dev.example': {}}});
  expect(await config('get', 'phone.topic')).toBe('424242');
  expect(said + (await config()) + (await config('get', 'phone'))).not.toContain('424242');
  await config('unset', 'phone.topic');
  expect(JSON.parse(sandbox.read(FILE))).toEqual({hosts: {'dev.example': {}}});
});

test.each([
  [['set', 'privcy', 'strict'], 'Did you mean "privacy"?'],
  [['set', 'privacy', 'on'], '"privacy" is "on". Use "normal" or "strict".'],
  [['set', 'hosts.__proto__', '{}'], 'cannot be used as a name'],
  [['set', 'privacy'], 'config set KEY VALUE'],
  [['set', 'usage.prices', '{"m":{"input":3}}'], '{"input":3}. Its "output" is missing. Use a number'],
  [['set', 'usage.prices.m', '{"input":"3","output":4}'], 'Its "input" is not valid. Use a number'],
  [['set', 'alerts.nearby.done', '[banner,sound]'], 'in a shell it needs single quotes around it'],
  [['set', 'usage.prices.m', '{input:3}'], 'in a shell it needs single quotes around it'],
])('config %j is refused', async (args, message) => {
  const sandbox = useSandbox();
  sandbox.configure('{}');
  expect(await sandbox.bellboard(['config', ...args])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining(message),
  });
  expect(sandbox.read(FILE)).toBe('{}');
});

test("an event's hook comes and goes with its setting", async () => {
  const sandbox = useSandbox();
  sandbox.write(CLAUDE_SETTINGS, {});
  await sandbox.bellboard(['setup', '--yes']);
  const installed = sandbox.read(CLAUDE_SETTINGS);
  await sandbox.bellboard(['config', 'set', 'alerts.events.failedCommand', 'true']);
  expect(JSON.parse(sandbox.read(CLAUDE_SETTINGS)).hooks.PostToolUseFailure).toMatchObject([
    {matcher: expect.stringMatching(/^Bash\b/), hooks: [{async: true}]},
  ]);
  await sandbox.bellboard(['config', 'unset', 'alerts.events.failedCommand']);
  expect(sandbox.read(CLAUDE_SETTINGS)).toBe(installed);
});
