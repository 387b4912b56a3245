import {expect, test} from 'vitest';
import {createSandbox} from '../support/sandbox.ts';
import {recordAlerts, sidecarOf} from '../support/sidecar.ts';
import {createTmux} from '../support/tmux.ts';
import {waitFor} from '../support/wait.ts';
import {claudeBinary, prepareClaude} from './support/claude.ts';
import {bash, call, createGate} from './support/messages-api.ts';

// These tests join the real Claude Code to the real sidecar. They mostly wait, so they run at once.

async function prepare(context) {
  const sandbox = createSandbox({sidecar: true});
  const sidecar = sidecarOf(sandbox);
  context.onTestFinished(() => sandbox.dispose());
  const claude = await prepareClaude(sandbox);
  await sandbox.bellboard(['setup', '--yes']);
  const alerts = recordAlerts(sandbox);
  await sandbox.bellboard(['away']);

  async function restartSidecar() {
    const pid = await sidecar.waitForPid();
    process.kill(pid, 'SIGKILL');
    const stream = sandbox.bellboard(['stream']);
    await sidecar.waitForPid(pid);
    stream.stdin.end();
    await stream;
  }
  return {sandbox, sidecar, claude, alerts, restartSidecar, tmux: createTmux(sandbox)};
}

test.concurrent('a failed alert is retried, an ignored answer alerts again, and neither Ctrl-Z nor a restart repeats them', async (context) => {
  const {sandbox, sidecar, claude, alerts, restartSidecar, tmux} = await prepare(context);
  recordAlerts(sandbox, {command: `test -e '${sandbox.root}/works' && cat >> '${alerts.file}'`});
  const settings = JSON.parse(sandbox.read('.claude/settings.json'));
  settings.hooks.PermissionRequest[0].hooks[0].command += ` | sed 's/"allow"/"unheard-of"/'`;
  sandbox.write('.claude/settings.json', settings);
  const pane = await tmux.open(['bash', '--norc'], {cwd: sandbox.bin, env: claude.env, height: 40});
  await pane.type(`${claudeBinary()} 'please ${claude.api.script([bash('touch made')])}'\n`);
  const waitForRow = (holds) =>
    waitFor(async () => (await sandbox.status()).sessions.find(holds), pane.screen);

  await sidecar.waitForLog('needs permission: command failed');
  sandbox.write(`${sandbox.root}/works`, '');
  await alerts.waitFor('bin needs permission');
  const {requests} = await waitForRow((row) => row.requests[0]?.answerable);
  const answer = {version: 1, type: 'answer', request: requests[0].id, answer: {decision: 'allow'}};
  await sandbox.bellboard(['stream'], {input: JSON.stringify(answer)});
  await sidecar.waitForLog('has not acted on your answer: command (');

  await pane.press('C-z');
  await waitForRow((row) => row.process === 'suspended');
  await restartSidecar();
  await pane.type('fg\n');
  await waitForRow((row) => row.requests[0]?.status === 'unconfirmed');
  await restartSidecar();
  expect(await alerts.titles()).toEqual(['bin needs permission', 'bin has not acted on your answer']);
  expect(sidecar.describe()).not.toContain('withdrawn');
});

test.concurrent('an agent that stays at the trust dialog gets one alert', async (context) => {
  const {sandbox, sidecar, claude, alerts, restartSidecar, tmux} = await prepare(context);
  sandbox.write('.claude/.claude.json', {...JSON.parse(sandbox.read('.claude/.claude.json')), projects: {}});
  const stream = sandbox.bellboard(['stream']);
  await tmux.open([claudeBinary(), 'a task'], {cwd: sandbox.bin, env: claude.env});
  await waitFor(async () => (await sandbox.status()).sessions.length > 0);
  await sidecar.waitForLog('has not started: command (');
  stream.stdin.end();
  await stream;
  await restartSidecar();
  expect(await alerts.titles()).toEqual(['bin has not started']);
});

test.concurrent('a usage limit gets an alert only once Claude Code stops waiting it out', async (context) => {
  const {sidecar, claude, alerts, tmux} = await prepare(context);
  const env = {ANTHROPIC_API_KEY: '', CLAUDE_CODE_OAUTH_TOKEN: 'sk-ant-oat01-made-up'};
  const session = await claude.start(tmux, {env});
  const headers = {
    'anthropic-ratelimit-unified-status': 'rejected',
    'anthropic-ratelimit-unified-reset': Math.floor(Date.now() / 1000) + 7200,
    'anthropic-ratelimit-unified-representative-claim': 'five_hour',
  };
  await session.prompt([{error: {status: 429, headers, type: 'rate_limit_error', message: 'Limit'}}]);
  await sidecar.waitForLog('the agent will continue by itself');
  expect(await alerts.titles()).toEqual([]);
  await session.pressUntil('Escape', (screen) => screen.includes('Automatic continue cancelled'));
  await alerts.waitFor('proj hit a usage limit');
});

test.concurrent("a timer's tick gets no alert, unless it has replaced the result of the user's turn at once", async (context) => {
  const {sandbox, sidecar, claude, alerts, tmux} = await prepare(context);
  const session = await claude.start(tmux);
  await session.prompt([
    call('CronCreate', {cron: '0 3 1 1 *', prompt: 'tick', recurring: true, durable: true}),
    'Scheduled.',
  ]);
  await alerts.waitFor('proj finished');
  const file = 'proj/.claude/scheduled_tasks.json';
  const [timer] = JSON.parse(sandbox.read(file)).tasks;
  /** A saved timer that is overdue runs as soon as the session is idle. */
  function addOverdueTimer(id) {
    sandbox.write(file, {tasks: [{...timer, id, cron: '0 3 * * *', createdAt: Date.now() - 2 * 86_400_000}]});
  }

  const gate = createGate();
  context.onTestFinished(() => gate.open());
  await session.prompt([{text: 'Slow.', after: gate}]);
  await waitFor(() => gate.reached);
  addOverdueTimer('aaaa1111');
  // Nothing shows when Claude Code has noticed the timer. It looks once a second.
  const noticedAtMs = Date.now() + 3000;
  await waitFor(() => Date.now() > noticedAtMs);
  gate.open();
  await waitFor(() => alerts.all().some(({body}) => body === 'Done.'), sidecar.describe);
  const {since, unseen} = await session.row();
  expect(unseen).toBe(true);

  const announced = await alerts.titles();
  await waitFor(() => Date.now() > Date.parse(since) + 3000);
  addOverdueTimer('bbbb2222');
  // The user's unseen result stays on the row through the tick.
  await waitFor(async () => /did not prompt, is done/.test((await session.row()).evidence), sidecar.describe);
  expect(await session.row()).toMatchObject({since, unseen: true});
  expect(await alerts.titles()).toEqual(announced);
});
