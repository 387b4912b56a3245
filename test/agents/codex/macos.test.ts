import fs from 'node:fs';
import path from 'node:path';
import {expect, onTestFinished, test, vi} from 'vitest';
import {isInUse} from '../../../src/agents/codex/daemon/find.ts';
import {createReadContext} from '../../../src/agents/codex/daemon/tasks.ts';
import {directReader} from '../../../src/store/reader.ts';
import {processRef} from '../../../src/system/process/index.ts';
import {enterStage, THREAD} from './stage.ts';

function claimMac() {
  const spy = vi.spyOn(process, 'platform', 'get').mockReturnValue('darwin');
  onTestFinished(() => spy.mockRestore());
}

test('a session whose prompt reads like a subcommand in `ps` shows its permission request', () => {
  const stage = enterStage('exec');
  claimMac();
  stage.append({type: 'session_meta', payload: {id: THREAD, cwd: '/home/dev/proj', source: 'cli'}});
  stage.hook('UserPromptSubmit', {prompt: 'review the diff'});
  stage.hook('PermissionRequest', {tool_name: 'Bash', tool_input: {command: 'npm test'}});
  expect(stage.row({nowMs: Date.now() + 5000})).toMatchObject({state: 'approval'});
});

// The stand-ins are scripts for `sh`.
test.skipIf(process.platform === 'win32')(
  "another Codex's lock does not make the daemon count as in use",
  () => {
    const {sandbox} = enterStage();
    claimMac();
    const daemon = {
      configDir: path.join(sandbox.home, '.codex'),
      process: processRef(),
      startedAtMs: 0,
      socket: '',
    };
    sandbox.write('.codex/thread-writer-locks/editor.lock', '');
    expect(isInUse(daemon, createReadContext(directReader))).toBe(false);

    const lock = fs.openSync(sandbox.write('.codex/thread-writer-locks/own.lock', ''), 'r');
    onTestFinished(() => fs.closeSync(lock));
    fs.futimesSync(lock, new Date(), new Date(Date.now() + 1000));
    expect(isInUse(daemon, createReadContext(directReader))).toBe(true);
  },
);
