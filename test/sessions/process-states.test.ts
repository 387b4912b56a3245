import fs from 'node:fs';
import {expect, onTestFinished, test, vi} from 'vitest';
import {startingRowId} from '../../src/agents/shared/starting.ts';
import {readBoard, watchBoard} from '../../src/sessions/board.ts';
import {assignNumbers} from '../../src/sessions/numbers.ts';
import {markSeen} from '../../src/store/user-flags.ts';
import {directReader} from '../../src/store/reader.ts';
import {fakeClaude} from '../support/fake-claude.ts';
import {enterSandbox} from '../support/scratch.ts';
import {waitFor} from '../support/wait.ts';

const isLinux = process.platform === 'linux';
const hasScript = isLinux && fs.existsSync('/usr/bin/script');

function watchRow() {
  let row;
  const feed = watchBoard(({sessions}) => ([row] = sessions));
  onTestFinished(() => feed.stop());
  return (state) => waitFor(() => row?.process === state && row);
}

// Windows cannot suspend a process with a signal.
test.runIf(isLinux)(
  'a stopped agent reads suspended on every board alike, and comes back as it was',
  async () => {
    const claude = fakeClaude(enterSandbox());
    await claude.prompt();
    await claude.fail();
    markSeen(readBoard().sessions[0]);
    const waitForRow = watchRow();
    const before = await waitForRow('running');

    process.kill(claude.pid, 'SIGSTOP');
    const {sinceMs, ...suspended} = await waitForRow('suspended');
    expect(suspended).toMatchObject({state: 'unknown', episode: before.episode, unseen: false});
    await waitFor(() => Date.now() > sinceMs);
    expect(readBoard().sessions[0].sinceMs).toBe(sinceMs);

    process.kill(claude.pid, 'SIGCONT');
    expect(await waitForRow('running')).toEqual(before);
  },
);

/** Runs a command on a terminal under the name `name`, and leaves a key file for it as Claude Code does. */
async function runOnTerminal(sandbox, {name = 'claude', args = '', env = {}}) {
  const pidFile = sandbox.write(`pids/${crypto.randomUUID()}`, '');
  const program = `echo $$ > ${pidFile}; exec -a ${name} tail -F -- ${args} /dev/null`;
  void sandbox.run('script', ['-qc', `bash ${sandbox.write(`${pidFile}.sh`, program)}`, '/dev/null'], {
    env,
    stdout: 'ignore',
  });
  const pid = await waitFor(() => Number(sandbox.read(pidFile)));
  await waitFor(() => sandbox.read(`/proc/${pid}/comm`).startsWith('tail'));
  sandbox.write(`.claude/sessions/${pid}.abc123.key`, 'private');
  return pid;
}

// It needs a terminal from `script`.
test.runIf(hasScript)(
  'a key file gives a starting row only for a Claude Code session of this config folder, once it is overdue',
  async () => {
    const sandbox = enterSandbox();
    await runOnTerminal(sandbox, {name: 'vim', args: 'claude'});
    await runOnTerminal(sandbox, {env: {CLAUDE_CONFIG_DIR: `${sandbox.root}/other`}});
    await runOnTerminal(sandbox, {env: {HOME: `${sandbox.root}/other`}});
    for (const args of ['-p', 'agents', 'mcp serve', '--agent-id=a']) await runOnTerminal(sandbox, {args});
    const withoutTerminal = sandbox.run('bash', ['-c', 'exec -a claude sleep 3600']);
    sandbox.write(`.claude/sessions/${withoutTerminal.pid}.abc123.key`, 'private');
    const pid = await runOnTerminal(sandbox, {args: "'update the docs'"});

    const later = await waitFor(() => readBoard().sessions.find((row) => row.pid === pid));
    expect(Date.now() - later.sinceMs).toBeGreaterThan(3000);
    expect(readBoard().sessions).toMatchObject([{pid, process: 'starting', cwd: sandbox.home}]);
  },
);

test('a session takes over the number of its starting row, though a lower one is free', () => {
  enterSandbox();
  const row = (id, pid, locationChoices = []) => ({id, agent: 'codex', pid, locationChoices});
  const rows = [row('gone', 1), row(startingRowId('codex', 20), 20), row(startingRowId('codex', 30), 30)];
  assignNumbers(rows, directReader);
  onTestFinished(() => void vi.useRealTimers());
  vi.setSystemTime(Date.now() + 60_000);

  const unplaced = row('second', null, [{pid: 20}, {pid: 30}]);
  expect(assignNumbers([rows[1], unplaced], directReader).get('second')).toBe(3);
  expect(assignNumbers([row('first', 20), unplaced], directReader).get('first')).toBe(2);
});
