import childProcess from 'node:child_process';
import fs from 'node:fs';
import {expect, onTestFinished, test, vi} from 'vitest';
import {
  findPortListener,
  isSuspended,
  mayHaveRecentInput,
  parseChildren,
  parseForegroundProcess,
  parseLsof,
  parsePids,
  parseVariables,
  readCommandLine,
} from '../../../src/system/process/darwin.ts';
import {useSandbox} from '../../support/scratch.ts';
import {waitForStart} from '../../support/wait.ts';

// These outputs are written from the manual pages of macOS's `ps` and `lsof`, not recorded on a Mac.

test('a program is found by its name, not by a folder in its path', () => {
  const output =
    '  411 /opt/homebrew/bin/codex\n  412 /Users/me/codex/bin/vim\n41300 codex\n  414 /A b/codex\n';
  expect(parsePids(output, 'codex')).toEqual([411, 41_300, 414]);
});

test.for([
  ['claude a task', ['claude', 'a', 'task']],
  ['/Users/me/.local/bin/claude fix src/a.ts', ['/Users/me/.local/bin/claude', 'fix', 'src/a.ts']],
  ['/usr/local/bin/codex src/a.ts', ['/usr/local/bin/codex', 'src/a.ts']],
  [
    '/Users/me/Library/Application Support/bin/codex exec',
    ['/Users/me/Library/Application Support/bin/codex', 'exec'],
  ],
])('`%s` is split into its program and arguments', ([command, args]) => {
  const output = `ttys003   4242    01:05 S+   ${String(command)}\n`;
  expect(parseForegroundProcess(output, 100_000, (file) => file === args[0])).toEqual({
    args,
    startedAtMs: 35_000,
  });
});

test('a process without a terminal, or one that is gone, is not described', () => {
  expect(parseForegroundProcess('??        4242    01:05 Ss   codex app-server\n', 0)).toBeUndefined();
  expect(parseForegroundProcess('', 0)).toBeUndefined();
});

test('a variable may hold spaces, and may come last', () => {
  const output = 'codex TERM=xterm CODEX_HOME=/Users/me/my codex HOME=/Users/me\n';
  expect(parseVariables(output, ['HOME', 'CODEX_HOME', 'TMUX'])).toEqual({
    HOME: '/Users/me',
    CODEX_HOME: '/Users/me/my codex',
  });
});

test('lsof gives the working folder, the open files, and whether a port is open', () => {
  const files =
    'p4242\nfcwd\nn/Users/me/my project\nf0\nn/dev/ttys003\nf9\nn127.0.0.1:5000->127.0.0.1:80\nTST=ESTABLISHED\n';
  expect(parseLsof(files)).toMatchObject({cwd: '/Users/me/my project', listensOnTcp: false});
  expect(parseLsof(files).paths).toContain('/dev/ttys003');
  expect(parseLsof(`${files}f10\nn127.0.0.1:50123\nTST=LISTEN\nTQR=0\n`).listensOnTcp).toBe(true);
});

test('the children of a process and their commands are read from `ps`', () => {
  const output =
    '  501     1 codex\n  502   501 /bin/zsh -lc make  all\\012make test\n  503   501 sleep 9\n  504     1 sleep 9\n';
  expect(parseChildren(output, 501)).toEqual([
    {pid: 502, args: ['/bin/zsh', '-lc', 'make  all\nmake test']},
    {pid: 503, args: ['sleep', '9']},
  ]);
});

test("lsof's field output names the listener, and only a silent failure means that there is none", async () => {
  const answering = (result) => async () => ({ok: false, missing: false, stdout: '', reason: '', ...result});
  expect(await findPortListener(1, answering({stdout: `p${process.pid}\nf12`}))).toBe(process.pid);
  expect(await findPortListener(1, answering({reason: 'lsof failed: exit 1'}))).toBe('gone');
  expect(await findPortListener(1, answering({reason: 'lsof is not installed'}))).toBe('unknown');
});

// Windows has no `ps`.
test.skipIf(process.platform === 'win32')("this machine's `ps` gives a command line", async () => {
  const {pid} = useSandbox().run('sleep', ['3600']);
  await waitForStart(pid);
  expect(readCommandLine(pid)).toBe('sleep 3600');
});

// It runs a POSIX `ps`.
test.skipIf(process.platform === 'win32')(
  'Ctrl-Z and `fg` are noticed, and a terminal at rest costs no `ps`',
  () => {
    const tty = useSandbox().write('tty', '');
    const ps = vi.spyOn(childProcess, 'spawnSync');
    vi.useFakeTimers({toFake: ['Date']});
    onTestFinished(() => void (ps.mockRestore(), vi.useRealTimers()));
    const checkFor = (seconds) =>
      Array.from({length: seconds}, () => vi.setSystemTime(Date.now() + 1000) && isSuspended(77)).at(-1);

    for (const state of ['S+', 'T', 'S+']) {
      ps.mockReturnValue({stdout: `   77 01:00 ${state} ..${tty}\n`} as any);
      fs.utimesSync(tty, new Date(), new Date());
      expect(mayHaveRecentInput(77)).toBe(true);
      expect(checkFor(10)).toBe(state === 'T');
      checkFor(20);
      ps.mockClear();
      checkFor(600);
      expect(ps).not.toHaveBeenCalled();
      expect(mayHaveRecentInput(77)).toBe(false);
    }
  },
);
