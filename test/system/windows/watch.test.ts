import fs from 'node:fs';
import {afterEach, expect, test, vi} from 'vitest';
import {watchPidfile} from '../../../src/sidecar/pidfile.ts';
import {FolderWatch} from '../../../src/system/folder-watch.ts';
import {enterSandbox} from '../../support/scratch.ts';
import {pretendWindows} from '../../support/windows.ts';

afterEach(() => void vi.restoreAllMocks());

test.each([
  ['a folder', (folder) => new FolderWatch(vi.fn(), vi.fn(), vi.fn()).add(folder)],
  ['the pidfile', () => watchPidfile(vi.fn())],
])(
  'the watcher of %s closes when Windows reports the deleted folder by its full path',
  (_, startWatching) => {
    const sandbox = enterSandbox();
    pretendWindows();
    const watcher = {close: vi.fn(), on: vi.fn()};
    const watch = vi.spyOn(fs, 'watch').mockReturnValue(watcher);
    startWatching(sandbox.home);
    const report = watch.mock.calls[0].at(-1);
    report('rename', 'claim.json');
    expect(watcher.close).not.toHaveBeenCalled();
    report('rename', String.raw`\\?\C:\Users\Ann\state\sidecar`);
    expect(watcher.close).toHaveBeenCalledOnce();
  },
);
