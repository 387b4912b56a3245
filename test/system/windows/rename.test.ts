import fs from 'node:fs';
import path from 'node:path';
import {afterEach, expect, test, vi} from 'vitest';
import {log} from '../../../src/store/log.ts';
import {statePath} from '../../../src/store/paths.ts';
import {replaceFile} from '../../../src/system/files.ts';
import {editUserFile} from '../../../src/system/user-file.ts';
import {enterSandbox} from '../../support/scratch.ts';
import {pretendWindows} from '../../support/windows.ts';

afterEach(() => void vi.restoreAllMocks());
const refuse = (code) => () => {
  throw Object.assign(new Error(code), {code});
};

test.each(['EPERM', 'EACCES', 'EBUSY'])('a rename that Windows refuses with %s is tried again', (code) => {
  const file = path.join(enterSandbox().home, 'record');
  pretendWindows();
  const rename = vi.spyOn(fs, 'renameSync').mockImplementationOnce(refuse(code));
  replaceFile(file, 'one');
  rename.mockImplementationOnce(refuse(code));
  editUserFile(file, 100, (text) => `${text} two`);
  expect(fs.readFileSync(file, 'utf8')).toBe('one two');
});

// Its first half is about the other platforms.
test.skipIf(process.platform === 'win32')(
  'a refusal is final at once off Windows, and after a while on Windows',
  () => {
    const file = path.join(enterSandbox().home, 'record');
    const rename = vi.spyOn(fs, 'renameSync').mockImplementation(refuse('EPERM'));
    expect(() => replaceFile(file, '')).toThrow('EPERM');
    expect(rename).toHaveBeenCalledOnce();
    pretendWindows();
    expect(() => replaceFile(file, '')).toThrow('EPERM');
  },
);

test('a full log that cannot be renamed still gets the line', () => {
  const sandbox = enterSandbox();
  sandbox.write(statePath('log.jsonl'), '\n'.repeat(8 * 2 ** 20));
  const rename = vi.spyOn(fs, 'renameSync').mockImplementation(refuse('EPERM'));
  log('fault', 'kept');
  expect([rename.mock.calls.length, sandbox.read(statePath('log.jsonl')).includes('kept')]).toEqual([
    1,
    true,
  ]);
});
