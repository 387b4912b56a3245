import fs from 'node:fs';
import path from 'node:path';
import {expect, test} from 'vitest';
import {ROOT} from '../support/sandbox.ts';
import {useSandbox} from '../support/scratch.ts';

const PAIR = 'phone pair --server http://127.0.0.1:1';

test.each([
  ['phone', 'needs one of: pair, test, off'],
  [`${PAIR} --token hunter2`, 'takes no further argument'],
  [`${PAIR} --user alice:hunter2`, '--user takes only the name'],
  [`${PAIR} --token`, 'No token was given'],
  ['phone off --approvals', 'has no flag --approvals'],
  ['beacon on --port .', 'not a serial port'],
])('`%s` is refused, and changes nothing', async (line, text) => {
  const sandbox = useSandbox();
  const {exitCode, stderr} = await sandbox.bellboard(line.split(' '), {input: ''});
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining(text)]);
  expect(stderr).not.toContain('hunter2');
  expect(fs.existsSync(path.join(sandbox.home, '.config'))).toBe(false);
});

test('without the serialport module, only the beacon fails, and says why', async () => {
  const sandbox = useSandbox();
  fs.cpSync(path.join(ROOT, 'dist'), path.join(sandbox.root, 'dist'), {recursive: true});
  const bellboard = (...args) =>
    sandbox.run(process.execPath, [path.join(sandbox.root, 'dist/bellboard.cjs'), ...args]);
  expect((await bellboard('beacon', 'on')).stderr).toContain('The serialport module does not load');
  expect((await bellboard('beacon', 'status')).stdout).toMatch(/^off: /);
  expect((await bellboard('status', '--json')).exitCode).toBe(0);
});
