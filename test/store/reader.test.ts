import fs from 'node:fs';
import {expect, test} from 'vitest';
import {loadModifiedAt} from '../../src/store/reader.ts';
import {enterSandbox} from '../support/scratch.ts';

test('a file that was changed within the current millisecond is not later than the clock', () => {
  const sandbox = enterSandbox();
  const file = `${sandbox.state}/note`;
  const nowMs = 1_800_000_000_000;
  sandbox.write(file, '');
  fs.utimesSync(file, 0, (nowMs + 0.75) / 1000);
  expect(loadModifiedAt(file)).toBe(nowMs);
});
