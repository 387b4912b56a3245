import fs from 'node:fs';
import {describe, expect, test} from 'vitest';
import {endDelegation, delegateAlerts} from '../../src/hosts/delegated-alerts.ts';
import {health} from '../../src/store/health.ts';
import {intercepts} from '../../src/approvals/intercepts.ts';
import {openBoards, presenceReports} from '../../src/store/open-boards.ts';
import {processRef} from '../../src/system/process/index.ts';
import {preloading} from '../faults/support.ts';
import {fakeClaude} from '../support/fake-claude.ts';
import {enterSandbox} from '../support/scratch.ts';
import {freeze, recordAlerts, sidecarOf} from '../support/sidecar.ts';
import {waitFor} from '../support/wait.ts';

const LONG_TURN = {agoMs: 60_000};
const task = (id, type, command?) => ({id, type, status: 'running', description: id, command});

function begin(settings = {}) {
  const sandbox = enterSandbox({sidecar: true});
  const alerts = recordAlerts(sandbox, settings);
  return {sandbox, alerts, sidecar: sidecarOf(sandbox), claude: fakeClaude(sandbox)};
}

describe('the running sidecar', () => {
  test("alerts once for a prompt and once for a turn, whatever the agent's own reminders say", async () => {
    const {alerts, claude} = begin();
    await claude.prompt('please', LONG_TURN);
    const {waiting} = await claude.ask();
    await alerts.waitFor('proj needs permission');
    await claude.hook('Notification', {notification_type: 'permission_prompt'});
    waiting.kill();
    claude.setStatus('busy');
    await claude.stop();
    await alerts.waitFor('proj finished');
    for (let count = 0; count < 3; count++)
      await claude.hook('Notification', {notification_type: 'idle_prompt'});
    expect(await alerts.titles()).toEqual(['proj needs permission', 'proj finished']);
  });

  test('says "finished" once, when the last of three background subagents has', async () => {
    const {sandbox, alerts, claude} = begin();
    await claude.prompt('please', LONG_TURN);
    for (const ids of [['a', 'b', 'c'], ['b', 'c'], ['c']]) {
      const background_tasks = ids.map((id) => task(id, 'subagent'));
      await claude.hook('Stop', {last_assistant_message: 'Waiting.', background_tasks});
      await waitFor(async () => (await sandbox.status()).sessions[0].state === 'background');
      await claude.hook('UserPromptSubmit', {prompt: '<task-notification>'});
    }
    await claude.stop('All three are back.');
    expect(await alerts.waitFor('proj finished')).toMatchObject({body: 'All three are back.'});
    expect(await alerts.titles()).toEqual(['proj finished']);
  });

  test.each([
    ['an idle teammate', [[task('a', 'teammate')]]],
    [
      'a dev server from an earlier turn',
      [[task('a', 'shell', 'npm run dev')], [task('a', 'shell', 'npm run dev')]],
    ],
  ])('says "finished" although %s runs on', async (_, turns) => {
    const {sandbox, alerts, claude} = begin();
    await sandbox.bellboard(['away']);
    for (const background_tasks of turns) {
      await claude.prompt();
      await claude.stop('Ready.', {background_tasks});
    }
    await alerts.waitFor('proj finished');
    expect(await alerts.titles()).toEqual(['proj finished']);
  });

  test("gives the user's command the alert as JSON, with hostile text as text", async () => {
    const {alerts, claude} = begin();
    const command = `echo '$(exit)' "\`id\`" <b> #[fg=red]`;

    await claude.fail(`${command}\u001B[31m`);
    expect(await alerts.waitFor('proj stopped with an error')).toMatchObject({
      version: 1,
      level: 'need',
      body: command,
      reminder: 0,
      session: {agent: 'claude', label: 'proj', state: 'error', cwd: claude.cwd},
    });
  });

  test('reports a command that fails, until it is removed', async () => {
    const {sandbox, sidecar, claude} = begin({command: 'exit 3'});
    await claude.fail();
    await sidecar.waitForLog('exit 3');
    expect(health.read('channel-command')).toMatchObject({ok: false});
    recordAlerts(sandbox, {command: null});
    await waitFor(() => !health.read('channel-command'));
  });

  test('is silent while its alerts are delegated, and sends the open need when that ends', async () => {
    const {alerts, sidecar, claude} = begin();
    delegateAlerts();
    await claude.ask();
    await sidecar.waitForLog('bellboard on another machine');
    expect(alerts.all()).toEqual([]);
    endDelegation();
    await alerts.waitFor('proj needs permission');
  });

  test('tells an open board where the user is', async () => {
    const {sandbox, claude} = begin();
    openBoards.write('1', {process: processRef(), focused: false, env: {}});
    await claude.prompt();
    await waitFor(() => presenceReports.read());
    await sandbox.bellboard(['away']);
    await waitFor(() => presenceReports.read().presence === 'away');
  });
});

// A hook gives the sidecar a second to judge presence, which takes longer off Linux.
describe.runIf(process.platform === 'linux')("a subagent's request", () => {
  const SUBAGENT = {agent_id: 'a1', agent_type: 'Explore'};

  /** The hook gives the sidecar only a second for each verdict, so its clock stands still until `startHookClock`. */
  async function intercept() {
    const {sandbox, alerts, sidecar, claude} = begin();
    await sandbox.bellboard(['away']);
    await alerts.titles();
    await claude.prompt();
    const stopped = sandbox.write('clock-is-stopped', '');
    const stopClock = `const {now} = Date;
const stoppedAtMs = now();
Date.now = () => (fs.existsSync(${JSON.stringify(stopped)}) ? stoppedAtMs : now());`;
    Object.assign(claude.hookEnv, preloading(sandbox, stopClock));
    const asked = await claude.ask('Bash', {command: 'npm test'}, SUBAGENT);
    await waitFor(() => intercepts.read()?.verdicts[asked.id]);
    return {sandbox, sidecar, asked, startHookClock: () => fs.rmSync(stopped)};
  }

  test('is let go when the user is back', async () => {
    const {sandbox, asked} = await intercept();
    await sandbox.bellboard(['back']);
    expect(await asked.decision).toBeUndefined();
  });

  test('is let go when the sidecar stops working', async () => {
    const {sidecar, asked, startHookClock} = await intercept();
    await freeze(sidecar.pid());
    startHookClock();
    expect(await asked.decision).toBeUndefined();
  });
});
