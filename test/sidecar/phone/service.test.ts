import {expect, onTestFinished, test, vi} from 'vitest';
import {startPhone} from '../../../src/sidecar/phone/service.ts';
import {health} from '../../../src/store/health.ts';
import {aBoard, aSession} from '../../support/builders.ts';
import {enterSandbox} from '../../support/scratch.ts';
import {waitFor} from '../../support/wait.ts';

const session = aSession({project: '-e "x', label: '-e "x'});
const alert: any = {
  key: 'k',
  level: 'need',
  title: '-e "x needs permission',
  body: 'Bash: npm test',
  reminder: 0,
  session,
};

function channelWith(phone) {
  const service = startPhone({notify() {}});
  service.update(aBoard({settings: {phone}}));
  return service.phoneChannel();
}

test('there is no channel by default, and a missing server never means the public one', async () => {
  enterSandbox();
  expect(channelWith({})).toBeUndefined();
  await expect(channelWith({enabled: true, topic: 't'}).send(alert)).rejects.toThrow('phone.server');
  expect(health.read('phone').ok).toBe(false);
});

test.skipIf(process.platform === 'win32')(
  'an iMessage is terse, is in no argument, and is retried',
  async () => {
    const sandbox = enterSandbox();
    const osascript = (script) => sandbox.write('../bin/osascript', `#!/bin/sh\n${script}`, 0o700);
    const timers = vi.spyOn(globalThis, 'setTimeout');
    onTestFinished(() => timers.mockRestore());
    osascript('echo "Not authorized to send Apple events to Messages. (-1743)" >&2; exit 1');
    await expect(channelWith({imessage: '+15555550100'}).send(alert)).rejects.toThrow('Automation');
    expect(health.read('imessage').ok).toBe(false);

    osascript(String.raw`printf '%s\0' "$BELLBOARD_TO" "$BELLBOARD_TEXT" "$*" >"$HOME/arguments"`);
    const [retry] = timers.mock.calls.find(([, delayMs]) => delayMs === 60_000);
    retry();
    await waitFor(() => health.read('imessage').ok);
    const [recipient, text, args] = sandbox.read('arguments').split('\0');
    expect([recipient, text]).toEqual(['+15555550100', '-e "x needs permission\nWaiting for you.']);
    expect(args).not.toMatch(/555|permission/);
  },
);
