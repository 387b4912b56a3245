import fs from 'node:fs';
import path from 'node:path';
import {expect, test} from 'vitest';
import {fakeClaude} from '../support/fake-claude.ts';
import {ROOT} from '../support/sandbox.ts';
import {useSandbox} from '../support/scratch.ts';
import {recordAlerts, sidecarOf} from '../support/sidecar.ts';

test("the quiet hours follow the machine's time zone when it changes under a running sidecar", async () => {
  const sandbox = useSandbox();
  const hour = new Date().getUTCHours();
  const alerts = recordAlerts(sandbox, {quietHours: `${hour}:00-${(hour + 2) % 24}:00`});
  const etc = path.join(sandbox.root, 'etc');
  function setZone(name) {
    fs.rmSync(path.join(etc, 'localtime'), {force: true});
    fs.symlinkSync(`/usr/share/zoneinfo/${name}`, path.join(etc, 'localtime'));
  }
  fs.mkdirSync(etc);
  setZone('Etc/UTC');

  // The sidecar gets a private mount namespace, in which that folder is /etc.
  const claude = fakeClaude(sandbox, {env: {TZ: ''}});
  await claude.fail();
  const script = 'unset TZ; mount --bind "$0" /etc && exec "$@"';
  const sidecar = [process.execPath, path.join(ROOT, 'dist/sidecar.cjs')];
  void sandbox.run('unshare', ['--map-root-user', '--mount', 'sh', '-c', script, etc, ...sidecar]);
  await sidecarOf(sandbox).waitForLog('the quiet hours');
  expect(alerts.all()).toEqual([]);

  setZone('Asia/Tokyo');
  await fakeClaude(sandbox, {project: 'later', env: {TZ: ''}}).fail();
  await alerts.waitFor('proj stopped with an error');
});
