import fs from 'node:fs';
import path from 'node:path';
import {expect, onTestFinished, test} from 'vitest';
import {CLI, createSandbox} from '../support/sandbox.ts';
import {createTmux} from '../support/tmux.ts';
import {waitFor} from '../support/wait.ts';
import {claudeBinary, prepareClaude} from './support/claude.ts';
import {codexBinary, prepareCodex} from './support/codex.ts';
import {bash} from './support/messages-api.ts';
import {killEverything} from './support/power-cut.ts';
import {say} from './support/responses-api.ts';

test('both agents come back with their conversations after the tmux server dies, and after kill -9', async () => {
  const sandbox = createSandbox({sidecar: true});
  onTestFinished(() => sandbox.dispose());
  const claude = await prepareClaude(sandbox, {configDir: 'work-account'});
  const codex = await prepareCodex(sandbox);
  fs.symlinkSync(claudeBinary(), path.join(sandbox.bin, 'claude'));
  fs.symlinkSync(codexBinary(), path.join(sandbox.bin, 'codex'));
  await sandbox.bellboard(['setup', '--yes'], {env: claude.env});
  const describeStatus = async () => JSON.stringify(await sandbox.status(), null, 1);
  const waitForStatus = (holds) =>
    waitFor(async () => {
      const status = await sandbox.status();
      return holds(status) && status;
    }, describeStatus);
  const projects = (rows) =>
    rows
      .map(({project}) => project)
      .sort()
      .join(' ');
  const readArguments = (pid) => sandbox.read(`/proc/${pid}/cmdline`).split('\0').slice(1, -1);

  let tmux = createTmux(sandbox, 'first');
  const [billing, claudeLeft, api] = await Promise.all([
    claude.start(tmux, {project: 'billing #1', args: ['--effort', 'low', '--allowedTools', 'Read']}),
    claude.start(tmux, {project: 'claude-left'}),
    codex.start(tmux, {project: 'api', args: ['--dangerously-bypass-approvals-and-sandbox']}),
  ]);
  const codexLeft = await codex.start(tmux, {project: 'codex-left'});
  await billing.prompt([bash('touch secret-command')], 'remember the walrus');
  await claudeLeft.prompt(['Fine.']);
  await api.prompt([say('Remember the otter.')]);
  await codexLeft.prompt([say('Fine.')]);
  await billing.waitForState('approval');
  await Promise.all([claudeLeft, api, codexLeft].map((session) => session.waitForState('done')));
  await claudeLeft.submit('/exit');
  await codexLeft.submit('/quit');
  await waitForStatus(({sessions}) => projects(sessions) === 'api billing #1');

  /** Runs two `resume --all` at once in a new tmux server, and checks what each agent then sends to its API. */
  async function resumeAll(server) {
    tmux = createTmux(sandbox, server);
    const {CLAUDE_CONFIG_DIR: _folder, ...env} = claude.env;
    const resume = `'${process.execPath}' '${CLI}' resume --all`;
    const shell = await tmux.open(
      ['sh', '-c', `${resume} & ${resume}; wait; echo finished; exec sleep 600`],
      {
        env,
        width: 160,
      },
    );
    const output = await shell.waitForText('finished');
    expect(output.match(/Resumed /g), output).toHaveLength(2);
    const {sessions} = await waitForStatus(
      (status) =>
        status.closed.length === 0 &&
        status.sessions.filter(({pid, process}) => pid && process === 'running').length === 2,
    );
    expect(projects(sessions)).toBe('api billing #1');
    const panes = (await tmux.tmux('list-panes', '-a', '-F', '#{pane_pid} #{pane_id}')).split('\n');
    expect(panes).toHaveLength(3);

    for (const {agent, pid} of sessions) {
      const pane = tmux.paneOf(panes.find((line) => line.startsWith(`${pid} `)).split(' ')[1]);
      await pane.waitForText(agent === 'claude' ? 'for shortcuts' : /GPT-6-Sol.* · /);
      const text =
        agent === 'claude'
          ? `go ${claude.api.script([`Back in ${server}.`])}`
          : codex.script([say(`Back in ${server}.`)]);
      await pane.type(text);
      await pane.waitForText(text);
      await pane.press('Enter');
      await pane.waitForText(`Back in ${server}.`);
      const sent = JSON.stringify(
        (agent === 'claude' ? claude : codex).api.requests.findLast((body) =>
          JSON.stringify(body).includes(text),
        ),
      );
      expect(sent).toContain(agent === 'claude' ? 'remember the walrus' : 'Remember the otter.');
      expect(
        readArguments(pid)
          .slice(2, agent === 'claude' ? undefined : -2)
          .join(' '),
      ).toBe(agent === 'claude' ? '--effort low' : '--ask-for-approval on-request --sandbox read-only');
    }
    await waitForStatus((status) => status.sessions.every(({state}) => state === 'done'));
  }

  await tmux.tmux('kill-server');
  const afterTmux = await waitForStatus(({sessions, closed}) => sessions.length === 0 && closed.length >= 2);
  expect(projects(afterTmux.closed)).toBe('api billing #1');
  expect(afterTmux.closed.find(({agent}) => agent === 'claude')).toMatchObject({
    state: 'approval',
    title: 'A scripted title',
    cwd: billing.cwd,
  });
  expect(sandbox.read(path.join(sandbox.state, 'closed/list.json'))).not.toMatch(
    /secret-command|walrus|otter/,
  );
  await resumeAll('second');

  await killEverything(sandbox);
  // Any command removes the files of dead sessions.
  await sandbox.bellboard(['--version']);
  expect(
    fs.readdirSync(path.join(sandbox.state, 'sessions/claude')).filter((name) => name.endsWith('.json')),
  ).toEqual([]);
  const afterKill = await waitForStatus(({closed}) => closed.length >= 2);
  expect(projects(afterKill.closed)).toBe('api billing #1');
  expect(afterKill.closed.map(({state}) => state)).toEqual(['done', 'done']);
  await resumeAll('third');

  // Enter on the board resumes a session whose pane was closed, and Enter in the usage view one that was left.
  const {sessions} = await sandbox.status();
  process.kill(sessions.find(({agent}) => agent === 'claude').pid, 'SIGHUP');
  await waitForStatus(({closed}) => closed.length === 1);
  const board = await tmux.open([process.execPath, CLI], {env: claude.env, width: 120});
  await board.waitForText(/closed[^]*billing #1/i);
  await board.waitForText('Remember the otter.');
  await board.press('G');
  await board.waitForText('remember the walrus');
  await board.waitForText('resume');
  await board.press('Enter');
  await waitForStatus((status) => projects(status.sessions) === 'api billing #1');
  await board.press('u');
  await board.waitForText('[overview]');
  await board.press('BTab');
  const usage = await board.waitForText(/claude-left \S+ A scripted title/);
  const rows = usage.split('\n').slice(3);
  for (const row of rows.slice(1, rows.findIndex((line) => line.includes('claude-left')) + 1)) {
    await board.press('Down');
    await board.waitForText(`› ${row.trim().slice(0, 10)}`);
  }
  await board.press('Enter');
  await waitForStatus((status) => projects(status.sessions) === 'api billing #1 claude-left');
}, 120_000);
