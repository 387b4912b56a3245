import fs from 'node:fs';
import path from 'node:path';
import {expect, onTestFinished, test} from 'vitest';
import {watchWith} from '../../src/store/live-reader.ts';
import {readText} from '../../src/system/files.ts';
import {processRef} from '../../src/system/process/index.ts';
import {useSandbox} from '../support/scratch.ts';
import {waitFor} from '../support/wait.ts';

function watch(look) {
  const seen = [];
  const watcher = watchWith((reader) => void seen.push(look(reader)));
  onTestFinished(() => watcher.stop());
  return {
    seen,
    until: (wanted) =>
      waitFor(
        () => String(seen.at(-1)) === wanted,
        () => seen.join(' | '),
      ),
  };
}

// Windows keeps a folder from being made again while a watcher holds the deleted one.
test.skipIf(process.platform === 'win32')(
  'a file is followed from before its folders exist, and through their removal',
  async () => {
    const sandbox = useSandbox();
    const {seen, until} = watch((reader) => reader.read(path.join(sandbox.home, 'a/b/c/file'), readText));
    for (const content of ['one', 'two']) {
      sandbox.write('a/b/c/file', content);
      await until(content);
      fs.rmSync(path.join(sandbox.home, 'a'), {recursive: true});
      await until('undefined');
    }
    expect(seen.filter(Boolean)).toEqual(expect.arrayContaining(['one', 'two']));
  },
);

test('a polled fact brings a pass when it changes, although no file does', async () => {
  const file = useSandbox().write('lock', '');
  let isInUse = true;
  const {until} = watch((reader) => (reader.poll(file, () => isInUse) ? 'held' : 'free'));
  await until('held');
  isInUse = false;
  await until('free');
});

test('only what changed is loaded again', async () => {
  const sandbox = useSandbox();
  const [quiet, busy] = [sandbox.write('quiet', '1'), sandbox.write('busy', '1')];
  const loaded = [];
  const load = (file) => loaded.push(file) && readText(file);
  const {until} = watch((reader) => [
    reader.read(quiet, load),
    reader.read(busy, load),
    reader.list(sandbox.home).length,
  ]);
  sandbox.write('busy', '2');
  sandbox.write('new', '');
  await until('1,2,3');
  expect(loaded.filter((file) => file === quiet)).toHaveLength(1);
});

test('a process that ends, and a time that comes, each bring a pass', async () => {
  const child = useSandbox().run(process.execPath, ['-e', 'process.stdin.resume()']);
  const [ref, dueAtMs] = [processRef(child.pid), Date.now() + 50];
  const {seen, until} = watch((reader) => {
    if (Date.now() < dueAtMs) reader.wakeAt(dueAtMs);
    return [reader.liveness(ref), Date.now() >= dueAtMs];
  });
  await until('alive,true');
  child.kill('SIGKILL');
  await until('dead,true');
  expect(seen.length).toBeLessThanOrEqual(4);
});
