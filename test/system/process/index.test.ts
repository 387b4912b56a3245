import {execFileSync} from 'node:child_process';
import {once} from 'node:events';
import net from 'node:net';
import {expect, onTestFinished, test, vi} from 'vitest';
import {parseProcessList} from '../../../src/system/process/darwin.ts';
import {run} from '../../../src/system/run.ts';
import {useSandbox} from '../../support/scratch.ts';
import {waitFor} from '../../support/wait.ts';

/** The module as it behaves on that platform. As `darwin`, it runs this machine's `ps`, which takes the same options. */
async function loadAs(platform) {
  const real = process.platform;
  Object.defineProperty(process, 'platform', {value: platform});
  onTestFinished(() => {
    Object.defineProperty(process, 'platform', {value: real});
    vi.useRealTimers();
  });
  vi.resetModules();
  return import('../../../src/system/process/index.ts');
}

const PLATFORMS = {linux: ['linux', 'darwin'], darwin: ['darwin']}[process.platform as string] ?? [];

test('every form of age and state that `ps` prints on macOS is read', () => {
  const output =
    '    1 02-03:04:05 Ss  \n  412    01:00:00 T   \n99998       00:07 S+  \n99999       00:09 TN\n';
  expect(Object.fromEntries(parseProcessList(output, 0))).toEqual({
    1: {startedAtMs: -183_845_000, isSuspended: false},
    412: {startedAtMs: -3_600_000, isSuspended: true},
    99_998: {startedAtMs: -7000, isSuspended: false},
    99_999: {startedAtMs: -9000, isSuspended: true},
  });
});

test.for(PLATFORMS)('a stopped process is suspended and alive until it goes on, on %s', async (platform) => {
  const child = useSandbox().run('sleep', ['3600']);
  child.kill('SIGSTOP');
  await waitFor(() => execFileSync('ps', ['-o', 'stat=', '-p', String(child.pid)]).includes('T'));
  const {isSuspended, livenessOf, processRef} = await loadAs(platform);
  const ref = processRef(child.pid);
  vi.useFakeTimers({toFake: ['Date']});
  const isSuspendedLater = () => vi.setSystemTime(Date.now() + 10_000) && isSuspended({...ref, start: null});
  expect(isSuspended(ref)).toBe(true);
  expect(livenessOf({...ref, start: null})).toBe('alive');
  child.kill('SIGCONT');
  await waitFor(() => !isSuspendedLater());
});

// Windows has neither `/proc` nor `ps`.
test.skipIf(PLATFORMS.length === 0)(
  'off Linux, a process that took over a pid is not the one that was named',
  async () => {
    const {pid} = useSandbox().run('sleep', ['3600']);
    const {livenessOf, processRef} = await loadAs('darwin');
    vi.useFakeTimers({toFake: ['Date'], now: Date.now() - 3_600_000});
    const namedAnHourAgo = processRef(pid);
    vi.useRealTimers();
    expect(livenessOf(namedAnHourAgo)).toBe('dead');
    expect(livenessOf(processRef(pid))).toBe('alive');
    expect(processRef()).toEqual(processRef());
  },
);

// It needs `/proc`.
test.runIf(process.platform === 'linux')(
  'the listener on a loopback port is found among the candidates',
  async () => {
    const server = net.createServer().listen(0, '127.0.0.1');
    await once(server, 'listening');
    const {port} = server.address() as net.AddressInfo;
    const {findPortListener, listOpenFiles} = await loadAs('linux');
    expect(await findPortListener(port, () => [process.ppid, process.pid], run)).toBe(process.pid);
    expect(await findPortListener(port, () => [process.ppid], run)).toBe('unknown');
    expect(listOpenFiles(process.pid).listensOnTcp).toBe(true);
    await once(server.close(), 'close');
    expect(await findPortListener(port, () => [process.pid], run)).toBe('gone');
  },
);
