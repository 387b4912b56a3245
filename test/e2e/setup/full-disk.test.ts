import {expect, test} from 'vitest';
import {CLAUDE_SETTINGS} from '../../support/install.ts';
import {CLI} from '../../support/sandbox.ts';
import {useSandbox} from '../../support/scratch.ts';

test('doctor names a full disk, and is content again once there is room', async () => {
  const sandbox = useSandbox();
  sandbox.write(CLAUDE_SETTINGS, {});
  const script = `mkdir disk && mount -t tmpfs -o size=16m tmpfs disk || exit
    export XDG_STATE_HOME=$PWD/disk
    "$0" "$1" setup --yes >/dev/null
    cat /dev/zero >disk/filler
    "$0" "$1" doctor; echo "full: $?"
    rm disk/filler
    "$0" "$1" doctor; echo "freed: $?"`;
  const inNamespace = ['--map-root-user', '--mount', 'sh', '-c', script, process.execPath, CLI];
  const {stdout} = await sandbox.run('unshare', inNamespace);
  expect(stdout).toMatch(/✗ Storage +The disk with \S+ is full[^]*full: 1[^]*✓ Storage[^]*freed: 0/);
});
