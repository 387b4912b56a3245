import fs from 'node:fs';
import path from 'node:path';
import {describe, expect, onTestFinished, test, vi} from 'vitest';
import {replaceFile} from '../../src/system/files.ts';
import {editUserFile} from '../../src/system/user-file.ts';
import {useSandbox} from '../support/scratch.ts';

const MIB = 2 ** 20;

test('what another program writes during an edit is kept', () => {
  const sandbox = useSandbox();
  const file = sandbox.write('file', 'a');
  editUserFile(file, MIB, (text) => {
    if (text === 'a') sandbox.write(file, 'ab');
    return `${text}c`;
  });
  expect(sandbox.read(file)).toBe('abc');
  expect(fs.readdirSync(sandbox.home)).toEqual(['file']);
});

test('a write to a full disk names the folder and the remedy', () => {
  const {home} = useSandbox();
  const full = vi.spyOn(fs, 'writeFileSync').mockImplementation(() => {
    throw Object.assign(new Error('ENOSPC: no space left on device, write'), {code: 'ENOSPC'});
  });
  onTestFinished(() => full.mockRestore());
  const message = `The disk with ${home} is full. Free some space on it.`;
  expect(() => editUserFile(path.join(home, 'file'), MIB, () => 'a')).toThrow(message);
  expect(() => replaceFile(path.join(home, 'file'), 'a')).toThrow(message);
});

// Wine makes no symbolic links, and Windows lets only some users make them.
test.skipIf(process.platform === 'win32')(
  'a hard link, and a link to a file that is not there yet, stay links',
  () => {
    const sandbox = useSandbox();
    const [hard, soft] = ['hard', 'soft'].map((name) => path.join(sandbox.home, name));
    fs.linkSync(sandbox.write('file', 'a longer text'), hard);
    fs.symlinkSync('dotfiles/new', soft);
    for (const link of [hard, soft]) editUserFile(link, MIB, () => 'b');
    expect([sandbox.read('file'), sandbox.read('dotfiles/new')]).toEqual(['b', 'b']);
  },
);

test.each([
  ['UTF-8', Buffer.from('\uFEFF{}', 'utf16le'), 0o600],
  ['UTF-8', Buffer.from('"é"', 'latin1'), 0o600],
  ['larger than 1 MiB', Buffer.alloc(MIB + 1, ' '), 0o600],
  ['read-only', Buffer.from('{}'), 0o444],
])('a file that cannot be edited without loss is refused: %s', (message, bytes, mode) => {
  const file = useSandbox().write('file', bytes, mode);
  expect(() => editUserFile(file, MIB, () => '')).toThrow(message);
  expect(fs.readFileSync(file).equals(bytes)).toBe(true);
});

describe('when the write to a hard-linked file fails half way', () => {
  function editWithFailures(failures) {
    const sandbox = useSandbox();
    const file = sandbox.write('file', 'old text');
    fs.linkSync(file, path.join(sandbox.home, 'link'));
    const write = fs.writeFileSync;
    const spy = vi.spyOn(fs, 'writeFileSync').mockImplementation((target, content: any, options) => {
      if (target !== file || failures-- <= 0) return write(target, content, options);
      write(target, content.slice(0, 2), options);
      throw Object.assign(new Error('no space left'), {code: 'ENOSPC'});
    });
    onTestFinished(() => spy.mockRestore());
    return {sandbox, edit: () => editUserFile(file, MIB, () => 'a new and longer text')};
  }

  test('the old text is put back', () => {
    const {sandbox, edit} = editWithFailures(1);
    expect(edit).toThrow('no space left');
    expect(fs.readdirSync(sandbox.home).map(sandbox.read)).toEqual(['old text', 'old text']);
  });

  test('and that fails too, the error names a copy of the old text', () => {
    const {sandbox, edit} = editWithFailures(2);
    const backup = `file.${process.pid}.backup`;
    expect(edit).toThrow(backup);
    expect(sandbox.read(backup)).toBe('old text');
  });
});
