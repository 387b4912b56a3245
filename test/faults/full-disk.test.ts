import fs from 'node:fs';
import {describe, expect, onTestFinished, test, vi} from 'vitest';
import {readBoard, readBoardAndCleanUp, watchBoard} from '../../src/sessions/board.ts';
import {startCleanup} from '../../src/sessions/cleanup/service.ts';
import {readClosed} from '../../src/sessions/closed/read.ts';
import {readEntries} from '../../src/sessions/closed/records.ts';
import {directReader} from '../../src/store/reader.ts';
import {pidfile} from '../../src/store/sidecar/lifecycle.ts';
import {processRef} from '../../src/system/process/index.ts';
import {fakeClaude} from '../support/fake-claude.ts';
import {enterSandbox} from '../support/scratch.ts';
import {waitFor} from '../support/wait.ts';
import {filesWith} from './support.ts';

const MARKER = 'CANARY';

async function killSession(sandbox) {
  const session = fakeClaude(sandbox);
  await session.prompt();
  session.append({type: 'ai-title', aiTitle: 'Fix the invoices'});
  await session.stop(MARKER);
  await session.kill();
}

/** Makes this process's writes fail while `isFull` says so, until the returned function is called. */
function fillDisk(isFull = () => true) {
  const write = fs.writeFileSync;
  const spy = vi.spyOn(fs, 'writeFileSync').mockImplementation((...args) => {
    if (!isFull()) return write(...args);
    throw Object.assign(new Error('ENOSPC: no space left on device'), {code: 'ENOSPC'});
  });
  onTestFinished(() => spy.mockRestore());
  return () => spy.mockRestore();
}

describe.skipIf(process.platform === 'darwin')('a session that dies on a full disk', () => {
  test('loses its text at once, stays listed, and keeps the sidecar running until it is stored', async () => {
    const sandbox = enterSandbox();
    await killSession(sandbox);
    const freeSpace = fillDisk();
    const service = startCleanup({notify() {}});
    const watcher = watchBoard(() => {});
    onTestFinished(() => watcher.stop());
    expect(filesWith(sandbox, MARKER)).toEqual([]);
    expect(readBoard().closed).toMatchObject([{title: 'Fix the invoices'}]);
    expect(service.isBusy()).toBe(true);

    freeSpace();
    await waitFor(() => !service.isBusy());
    expect((await sandbox.status()).closed).toMatchObject([{title: 'Fix the invoices'}]);
  });

  test('is tried again within seconds, since no file event tells of free space', async () => {
    await killSession(enterSandbox());
    const freeSpace = fillDisk();
    const {settings} = readBoardAndCleanUp();
    const [nowMs, wakeAt] = [Date.now(), vi.fn()];
    const context = {reader: {...directReader, wakeAt}, nowMs, settings, statesOnly: false};
    for (const cleanup of readClosed([], [], context).cleanups) cleanup();
    freeSpace();
    readBoardAndCleanUp();
    expect(wakeAt).toHaveBeenCalledWith(nowMs + 5000);
  });

  test('is stored by a command, in the space that its own files took', async () => {
    const sandbox = enterSandbox();
    await killSession(sandbox);
    fillDisk(() => filesWith(sandbox, MARKER).length > 0);
    readBoardAndCleanUp();
    expect(readEntries()).toHaveLength(1);
  });

  test('is left to a running sidecar, which outlives a board or a command', async () => {
    const sandbox = enterSandbox();
    await killSession(sandbox);
    const standIn = processRef(fakeClaude(sandbox, {configDir: 'unused'}).pid);
    pidfile.write({process: standIn, version: '', builtAtMs: 0, dismissed: false});
    const freeSpace = fillDisk();
    readBoardAndCleanUp();
    expect(filesWith(sandbox, MARKER)).toHaveLength(1);

    freeSpace();
    readBoardAndCleanUp();
    expect([filesWith(sandbox, MARKER).length, readEntries().length]).toEqual([0, 1]);
  });
});
