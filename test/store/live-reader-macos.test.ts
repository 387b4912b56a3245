import {EventEmitter} from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import {expect, onTestFinished, test, vi} from 'vitest';
import {watchBoard} from '../../src/sessions/board.ts';
import {watchWith} from '../../src/store/live-reader.ts';
import {readText} from '../../src/system/files.ts';
import {enterPlatform} from '../device/desktop/support.ts';
import {fakeClaude} from '../support/fake-claude.ts';

/** A Mac that loses every event of a folder. Time moves only when the test moves it. */
function enterMac() {
  const sandbox = enterPlatform('darwin');
  const watches = [];
  const spy = vi.spyOn(fs, 'watch').mockImplementation(((file, notify) => {
    fs.statSync(file);
    const watch = {file, notify, isOpen: true};
    watches.push(watch);
    return Object.assign(new EventEmitter(), {close: () => (watch.isOpen = false)});
  }) as any);
  vi.useFakeTimers();
  onTestFinished(() => {
    spy.mockRestore();
    vi.useRealTimers();
  });
  const follow = (...files) => {
    const seen = {texts: []};
    const watcher = watchWith((reader) => (seen.texts = files.map((file) => reader.read(file, readText))));
    onTestFinished(() => watcher.stop());
    return {seen, watcher};
  };
  return {...sandbox, watches, follow};
}

test('an append to a log that stays open arrives through a watch on the file itself', () => {
  const mac = enterMac();
  const file = mac.write('.agent/rollout.jsonl', 'one');
  const {seen, watcher} = mac.follow(file);
  fs.appendFileSync(file, ' two');
  mac.watches.find((watch) => watch.file === file).notify('change');
  vi.advanceTimersByTime(1);
  expect(seen.texts).toEqual(['one two']);
  watcher.stop();
  expect(mac.watches.filter(({isOpen}) => isOpen)).toEqual([]);
});

test('a lost event is made up for soon after a watch starts, and later within two seconds, with no new watch', () => {
  const mac = enterMac();
  const {seen} = mac.follow(mac.write('.agent/status', '1'));
  mac.write('.agent/status', '22');
  vi.advanceTimersByTime(250);
  expect(seen.texts).toEqual(['22']);
  mac.write('.agent/status', '333');
  vi.advanceTimersByTime(2000);
  expect(seen.texts).toEqual(['333']);
  expect(mac.watches).toHaveLength(1);
});

// The simulation of macOS needs `ps`.
test.skipIf(process.platform === 'win32')(
  'with every event lost, each state reaches the board within two seconds',
  () => {
    const mac = enterMac();
    const claude = fakeClaude(mac);
    let state;
    const board = watchBoard(({sessions}) => (state = sessions[0]?.state));
    onTestFinished(() => board.stop());
    // Each change comes at another moment between two comparisons of the files.
    for (let round = 0; round < 10; round++) {
      for (const [status, fields, expected] of [
        ['busy', {}, 'working'],
        ['waiting', {waitingFor: 'permission prompt'}, 'approval'],
        ['idle', {}, 'idle'],
      ]) {
        vi.advanceTimersByTime(50);
        claude.setStatus(status, fields);
        // "idle" and "busy" have the same size, and real time may not have moved the file's time between them.
        fs.utimesSync(claude.statusFile, new Date(), new Date());
        vi.advanceTimersByTime(2000);
        expect(state).toBe(expected);
      }
    }
  },
);

test('a pass that waited for a file finds it, although its event was lost', () => {
  const mac = enterMac();
  const [file, dueAtMs] = [mac.write('.agent/status', 'old'), Date.now() + 600];
  let textWhenDue;
  const watcher = watchWith((reader) => {
    const text = reader.read(file, readText);
    if (Date.now() < dueAtMs) reader.wakeAt(dueAtMs);
    else textWhenDue ??= text;
  });
  onTestFinished(() => watcher.stop());
  vi.advanceTimersByTime(400);
  mac.write(file, 'newer');
  vi.advanceTimersByTime(300);
  expect(textWhenDue).toBe('newer');
});

test('the home folder, a checkout and the folders above it are polled, not watched', () => {
  const mac = enterMac();
  mac.write('src/api/.git/HEAD', '');
  const files = ['.agent/status', 'src/.git', 'src/api/.agent/settings'];
  const {seen} = mac.follow(...files.map((file) => path.join(mac.home, file)));
  expect(mac.watches).toEqual([]);
  vi.advanceTimersByTime(250);
  mac.write('.agent/status', 'new');
  vi.advanceTimersByTime(2000);
  expect(seen.texts[0]).toBe('new');
  expect(mac.watches.map(({file}) => file)).toEqual([path.join(mac.home, '.agent')]);
});
