import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import {expect, onTestFinished, test, vi} from 'vitest';
import {DAY_MS, HOUR_MS} from '../../src/core/time.ts';
import {readBoard, watchBoard} from '../../src/sessions/board.ts';
import {sessionFiles} from '../../src/agents/claude/state/hook-events.ts';
import {
  forgetMissingConfigDirs,
  readRememberedConfigDirs,
  rememberConfigDir,
} from '../../src/agents/shared/config-dirs.ts';
import {cleanUpStateFolder} from '../../src/store/cleanup.ts';
import {rowNumbers} from '../../src/store/user-flags.ts';
import {processRef} from '../../src/system/process/index.ts';
import {fakeClaude} from '../support/fake-claude.ts';
import {enterSandbox} from '../support/scratch.ts';
import {recordAlerts} from '../support/sidecar.ts';
import {waitFor} from '../support/wait.ts';
import {stateFiles} from './support.ts';

function watch() {
  const feed = watchBoard(() => {});
  onTestFinished(() => feed.stop());
}

test('what killed processes and power cuts left is removed, and nothing that is in use or history', () => {
  const sandbox = enterSandbox();
  function leave(name, content, ageDays) {
    const file = sandbox.write(path.join(sandbox.state, name), content);
    const writtenAt = new Date(Date.now() - ageDays * DAY_MS);
    fs.utimesSync(file, writtenAt, writtenAt);
    return file;
  }
  const dead = {...processRef(), pid: 2 ** 30};
  leave('sessions/claude/a.json.7.draft', '{"ver', 1);
  leave('sessions/claude/a.json.lock', dead, 1);
  leave('marks/number.lock.takeover', dead, 1);
  leave('probes/late.json', {version: 1, value: true}, 1);
  leave('cache/status.v18.0.0', 'code', 40);
  const kept = [
    leave('sessions/claude/b.json.8.draft', '{"ver', 0),
    // On Windows a lock is also freed by its age.
    leave('usage/scan.lock', processRef(), process.platform === 'win32' ? 0 : 1),
    leave('sessions/claude/newer.json', {version: 999}, 400),
    leave('usage/days/damaged.json', '{"ver', 400),
    leave('cache/status.v20.0.0', 'code', 1),
  ];
  cleanUpStateFolder();
  expect(new Set(stateFiles(sandbox))).toEqual(new Set(kept));
});

test('the sidecar does that when it starts', async () => {
  const sandbox = enterSandbox({sidecar: true});
  recordAlerts(sandbox);
  const draft = sandbox.write(path.join(sandbox.state, 'answers/a.json.7.draft'), '');
  fs.utimesSync(draft, 0, 0);
  await fakeClaude(sandbox).prompt();
  await expect.poll(() => fs.existsSync(draft), {timeout: 30_000}).toBe(false);
});

test("an agent's folder is forgotten once it is gone", () => {
  const {home} = enterSandbox();
  for (const folder of [home, path.join(home, 'temporary')]) rememberConfigDir('claude', folder);
  forgetMissingConfigDirs();
  expect(readRememberedConfigDirs('claude')).toEqual([home]);
});

test('the numbers of sessions that have left are removed', async () => {
  const sandbox = enterSandbox();
  fakeClaude(sandbox);
  readBoard();
  rowNumbers.write('900', {session: 'gone'});
  watch();
  vi.setSystemTime(Date.now() + HOUR_MS);
  onTestFinished(() => void vi.useRealTimers());
  await waitFor(() => !rowNumbers.read('900'));
  expect(rowNumbers.keys()).toEqual(['1']);
});

test("a container's session is forgotten an hour after it ended", () => {
  const {home} = enterSandbox();
  const atMs = Date.now();
  for (const [pid, laterMs] of [
    [1, 0],
    [2, HOUR_MS],
  ]) {
    const process = {pid, start: '1', domain: 'pid:[1]'};
    const origin = {atMs, process, home, cwd: home, entrypoint: 'cli', terminal: {}};
    sessionFiles.write(`claude-${pid}-1-pid1`, {origin, end: {atMs: atMs + laterMs}});
  }
  const now = vi.spyOn(Date, 'now').mockReturnValue(atMs + 1.5 * HOUR_MS);
  const uptime = vi.spyOn(os, 'uptime').mockReturnValue(DAY_MS / 1000);
  onTestFinished(() => [now, uptime].forEach((spy) => spy.mockRestore()));
  watch();
  expect(sessionFiles.keys()).toEqual(['claude-2-1-pid1']);
});
