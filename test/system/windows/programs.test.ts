import path from 'node:path';
import {describe, expect, test, vi} from 'vitest';
import {command} from '../../../src/alerts/command-channel.ts';
import {spawnSidecar} from '../../../src/store/sidecar/lifecycle.ts';
import {run} from '../../../src/system/run.ts';
import {isAlive} from '../../../src/system/process/win32.ts';
import {findProgram, powershellFile} from '../../../src/system/windows/programs.ts';
import {enterSandbox} from '../../support/scratch.ts';
import {pretendWindows} from '../../support/windows.ts';

const SOON = {timeout: 20_000};

/** A sandbox that reads as Windows, in which PowerShell is that shell script. */
function withPowershell(script) {
  const sandbox = enterSandbox();
  vi.stubEnv('SystemRoot', path.join(sandbox.root, 'Windows'));
  sandbox.write(powershellFile(), `#!/bin/sh\n${script}\n`, 0o700);
  pretendWindows();
  return sandbox;
}

// The stand-in is a script for `sh`. The tests in `test/windows` run the real PowerShell.
describe.skipIf(process.platform === 'win32')('with a stand-in for PowerShell', () => {
  test("a program is never taken from a relative folder, and PowerShell is the system's", async () => {
    const sandbox = withPowershell('echo system');
    for (const name of ['tool.cmd', 'powershell.exe']) sandbox.write(`tools/${name}`, '', 0o700);
    const tools = path.join(sandbox.home, 'tools');
    vi.stubEnv('PATH', path.relative(process.cwd(), tools));
    expect(await run('tool.cmd', [])).toMatchObject({missing: true, reason: 'tool.cmd is not installed'});
    vi.stubEnv('PATH', tools);
    expect(findProgram('tool')).toBe(path.join(tools, 'tool.cmd'));
    expect((await run('powershell.exe', [], {timeoutMs: SOON.timeout})).stdout).toBe('system');
  });

  test('the alert command runs without the PowerShell profile', async () => {
    const sandbox = withPowershell('echo "$@" > "$HOME/call"');
    await command.open({getBoard: () => ({settings: {alerts: {command: 'beep'}}})}).send({});
    expect(sandbox.read('call')).toBe('-NoProfile -Command beep\n');
  });

  test('the sidecar is started by Start-Process, with its path in quotes', async () => {
    const sandbox = withPowershell('echo "$4 $BELLBOARD_START_ARGS" > "$HOME/call"');
    spawnSidecar([], '/Ann Lee');
    await vi.waitFor(
      () =>
        expect(sandbox.read('call')).toMatch(
          /^Start-Process -WindowStyle Hidden .* "\/Ann Lee\/sidecar\.cjs"\n$/,
        ),
      SOON,
    );
  });

  test('the sidecar still starts when PowerShell fails', async () => {
    const sandbox = withPowershell('exit 1');
    sandbox.write('sidecar.cjs', "require('fs').writeFileSync(`${__dirname}/ran`, 'yes')");
    spawnSidecar([], sandbox.home);
    await vi.waitFor(() => expect(sandbox.read('ran')).toBe('yes'), SOON);
  });

  test('a pid whose process started later is reused, and one listing answers for all', async () => {
    const startedAtMs = Date.now() - 10_000;
    const fileTime = BigInt(startedAtMs) * 10_000n + 116_444_736_000_000_000n;
    const sandbox = withPowershell(
      `echo >> "$HOME/calls"; printf '4 1\\r\\n${process.ppid} ${fileTime}\\r\\n'`,
    );
    const [earlier, same] = [-3000, 0].map((offsetMs) => ({
      pid: process.ppid,
      start: String(startedAtMs + offsetMs),
      domain: null,
    }));
    expect([isAlive(earlier), isAlive(same)]).toEqual([true, true]);
    await vi.waitFor(() => expect(isAlive(earlier)).toBe(false), SOON);
    expect([isAlive(same), sandbox.read('calls')]).toEqual([true, '\n']);
  });
});
