import fs from 'node:fs';
import path from 'node:path';
import {describe, expect, test} from 'vitest';
import {unlessMissing} from '../../src/system/files.ts';
import {fakeClaude} from '../support/fake-claude.ts';
import {anotherBuild} from '../support/install.ts';
import {CLI} from '../support/sandbox.ts';
import {useSandbox} from '../support/scratch.ts';
import {recordAlerts, sidecarOf} from '../support/sidecar.ts';
import {waitFor} from '../support/wait.ts';
import {stateFiles} from './support.ts';

const USER = {uid: 65_534, gid: 65_534};

const listAll = (folder) =>
  fs.readdirSync(folder, {recursive: true}).map((name) => path.join(folder, String(name)));
const ownerOf = (file) => fs.lstatSync(file, {throwIfNoEntry: false})?.uid;

/** A sandbox that belongs to an ordinary user. `root` runs programs in it as `sudo -E` would, and `user` as its owner. */
function useUsersHome() {
  const sandbox = useSandbox({sidecar: true});
  const alerts = recordAlerts(sandbox);
  // The user may not be able to read the checkout.
  const dist = path.dirname(anotherBuild(sandbox, 0));
  fs.mkdirSync(path.join(sandbox.home, '.claude'));
  fs.mkdirSync(sandbox.state, {recursive: true});
  for (const file of [sandbox.root, ...listAll(sandbox.root)]) fs.chownSync(file, USER.uid, USER.gid);
  const runningAs = (ids) => ({
    ...sandbox,
    run: (program, args, options = {}) =>
      sandbox.run(
        program,
        args.map((arg) => arg.replace(path.dirname(CLI), dist)),
        {...options, ...ids},
      ),
  });
  return {root: runningAs({}), user: runningAs(USER), alerts};
}

// It needs root, to act as a second Linux user.
describe.runIf(process.platform === 'linux' && process.getuid() === 0)(
  'a run as root in the home of a user',
  () => {
    test("leaves no file of root's, and its sidecar runs as the user", async () => {
      const {root, alerts} = useUsersHome();
      fs.rmSync(path.join(root.home, '.local'), {recursive: true});
      for (const args of [
        ['setup', '--yes'],
        ['mute', '1m'],
        ['unmute'],
        ['usage'],
        ['config', 'set', 'tint.enabled', 'false'],
      ])
        expect(await root.run(process.execPath, [CLI, ...args])).toMatchObject({exitCode: 0});
      expect(listAll(path.join(root.home, '.claude')).map(ownerOf)).toEqual([USER.uid]);
      await fakeClaude(root).ask();
      await alerts.waitFor('proj needs permission');

      const ours = ['.local', '.config'].flatMap((name) => listAll(path.join(root.home, name)));
      expect(ours.filter((file) => ownerOf(file) === 0 && !/node_modules|\.draft$/.test(file))).toEqual([]);
      const status = fs.readFileSync(`/proc/${sidecarOf(root).pid()}/status`, 'utf8');
      expect(status).toMatch(/^Uid:(\s+65534){4}$/m);
    });

    test.each(['usage', 'usage/days'])(
      'leaves the usage history in place when root owns %s',
      async (name) => {
        const {user, alerts} = useUsersHome();
        const day = user.write(`${user.state}/usage/days/2026-01-01.json`, {}, 0o600);
        fs.chownSync(`${user.state}/usage`, USER.uid, USER.gid);
        fs.chownSync(`${user.state}/${name}`, 0, 0);
        fs.chmodSync(`${user.state}/${name}`, 0o700);

        await fakeClaude(user).ask();
        await alerts.waitFor('proj needs permission');
        await user.run(process.execPath, [CLI, 'usage']);
        expect(fs.existsSync(day)).toBe(true);
        expect(sidecarOf(user).describe()).not.toContain('cleanup:');
      },
    );

    test.each([
      ['files', (state) => stateFiles({state})],
      ['folders', (state) => listAll(state)],
      ['whole state folder', (state) => [state, ...listAll(state)]],
    ])("does not stop alerts by root's %s", async (_name, pick) => {
      const {user, alerts} = useUsersHome();
      const [claude, sidecar] = [fakeClaude(user), sidecarOf(user)];
      const first = await claude.ask();
      await alerts.waitFor('proj needs permission');
      await sidecar.waitForLog('needs permission');
      first.waiting.kill('SIGKILL');
      await first.waiting;
      process.kill(sidecar.pid(), 'SIGKILL');
      user.write(`${user.state}/sidecar/claim.json.lock`, '', 0o600);
      // A usage scan that the sidecar started outlives it, and may remove its lock or a temporary file meanwhile.
      for (const file of pick(user.state)) unlessMissing(() => fs.chownSync(file, 0, 0));

      await claude.prompt();
      await claude.fail('Something broke.');
      await waitFor(() => alerts.all().some(({body}) => body.includes('Something broke.')));
      await sidecar.waitForLog('stopped with an error');
      expect(await user.run(process.execPath, [CLI, 'log'])).toMatchObject({exitCode: 0});
    });
  },
);
