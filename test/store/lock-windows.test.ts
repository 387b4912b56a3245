import fs from 'node:fs';
import path from 'node:path';
import {expect, test} from 'vitest';
import {tryLock, withLock} from '../../src/store/lock.ts';
import {enterSandbox} from '../support/scratch.ts';
import {pretendWindows} from '../support/windows.ts';

test('on Windows an old lock is freed even though its pid is in use, and a long scan keeps its lock', () => {
  const file = path.join(enterSandbox().home, 'a.lock');
  pretendWindows();
  tryLock(file);
  expect(() => withLock(file, () => 'ran', 10)).toThrow('stayed locked');
  const minuteAgo = new Date(Date.now() - 60_000);
  fs.utimesSync(file, minuteAgo, minuteAgo);
  expect(tryLock(file)).toBeUndefined();
  expect(withLock(file, () => 'ran', 10)).toBe('ran');
});
