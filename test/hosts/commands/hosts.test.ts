import {expect, test} from 'vitest';
import {CLI} from '../../support/sandbox.ts';
import {useSandbox} from '../../support/scratch.ts';

const NO_SIDECAR = 'data:text/javascript,process.env.BELLBOARD_NO_SIDECAR=1';
const OWN_STREAM = [process.execPath, '--import', NO_SIDECAR, CLI, 'stream'];
const WITHOUT_INPUT = `require('child_process').spawnSync(process.argv[1], process.argv.slice(2), {stdio: ['ignore', 1, 2]})`;

test('a host is tested, added, listed and removed', async () => {
  const {bellboard} = useSandbox();
  expect((await bellboard(['hosts', 'add', 'box', '--', ...OWN_STREAM])).stdout).toContain(
    'Added box, which has 0 sessions now.',
  );
  expect((await bellboard(['hosts', 'list'])).stdout).toMatch(/^@box {2}unreachable.*\n +through .* stream$/);
  expect((await bellboard(['hosts', 'remove', '@box'])).stdout).toBe('Removed box.');
  expect((await bellboard(['hosts'])).stdout).toContain('No hosts.');
});

test.each([
  [['add', 'a b'], '"a b" is not a valid host name.'],
  [['add', 'box', 'docker'], 'hosts add NAME [-- COMMAND…]'],
  [['add', 'box', '--', 'no-such-program'], "no-such-program is not on this machine's PATH."],
  [
    ['add', 'box', '--', process.execPath, '-p', `'{"version":2,"type":"hello"}'`],
    'Upgrade bellboard on this machine.',
  ],
  [['add', 'box', '--', process.execPath, '-e', WITHOUT_INPUT, ...OWN_STREAM], 'need `-i`'],
  [['remove', 'box'], 'There is no host "box".'],
])('hosts %j is refused, and adds nothing', async (args, message) => {
  const {bellboard} = useSandbox();
  expect(await bellboard(['hosts', ...args])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining(message),
  });
  expect((await bellboard(['hosts', 'list'])).stdout).toContain('No hosts.');
});

// Its commands are `env` and `sh`.
test.skipIf(process.platform === 'win32')(
  'a way in is tested with the variables and the folder that the sidecar will have',
  async () => {
    const {bellboard} = useSandbox({env: {KUBECONFIG: 'staging'}});
    const wayIn = ['sh', '-c', 'echo "in $PWD with ${KUBECONFIG:-none}" >&2'];
    const bare = await bellboard(['hosts', 'add', 'box', '--', ...wayIn]);
    expect(bare.stderr).toMatch(/does not get your KUBECONFIG[^]*in \/ with none/);
    const named = await bellboard(['hosts', 'add', 'box', '--', 'env', 'KUBECONFIG=staging', ...wayIn]);
    expect(named.stderr).toBe('bellboard: box was not added. The connection ended: in / with staging.');
  },
);
