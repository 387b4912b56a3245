import {expect, onTestFinished, test} from 'vitest';
import {watchBoard} from '../../src/sessions/board.ts';
import {markSeen} from '../../src/store/user-flags.ts';
import {enterSandbox} from '../support/scratch.ts';
import {createTmux} from '../support/tmux.ts';
import {waitFor} from '../support/wait.ts';
import {prepareClaude} from './support/claude.ts';
import {bash, call, createGate} from './support/messages-api.ts';

/** Claude Code in a sandbox, and a live feed in this process that records every change of each row. */
async function start({setup = true} = {}) {
  const sandbox = enterSandbox();
  const tmux = createTmux(sandbox);
  const claude = await prepareClaude(sandbox, {
    settings: {permissions: {defaultMode: 'default', allow: ['Bash']}},
  });
  if (setup) await sandbox.bellboard(['setup', '--yes'], {reject: true});
  const seen = [];
  const feed = watchBoard(({sessions}) => seen.push(...sessions));
  onTestFinished(() => feed.stop());

  async function open(options = {}) {
    const session = await claude.start(tmux, options);
    const live = () => seen.findLast(({pid}) => pid === session.pid);
    return {
      ...session,
      waitForLive: (holds) =>
        waitFor(
          () => live() && holds(live()) && live(),
          async () => `${JSON.stringify(live())}\n${await session.pane.screen()}`,
        ),
      /** Starts recording. The function that it gives lists the episodes that the row has had since. */
      recordEpisodes() {
        const [from, first] = [seen.length, live()];
        const rows = () => [first, ...seen.slice(from).filter(({pid}) => pid === session.pid)];
        return () => [...new Set(rows().map(({episode}) => episode))];
      },
      waitForStatus: (status) =>
        waitFor(() => sandbox.read(session.statusFile).includes(`"status":"${status}"`)),
    };
  }
  return {sandbox, claude, open};
}

const reads =
  (state, detail = '') =>
  (row) =>
    row.state === state && row.detail.includes(detail);
const REFUSAL = {error: {status: 400, type: 'invalid_request_error', message: 'Refused'}};

test.for([
  ['with hooks', true],
  ['before setup', false],
])('two terminals with one conversation each keep their own row, %s', async ([, setup]) => {
  const {open} = await start({setup: Boolean(setup)});
  const first = await open();
  await first.prompt(['One.']);
  // `--continue` needs the transcript, which is written after the hook has run. Only the transcript gives the context.
  await first.waitForLive((row) => reads('done', 'One.')(row) && row.context);
  const firstEpisodes = first.recordEpisodes();

  const second = await open({args: ['--continue']});
  await second.prompt([REFUSAL]);
  await second.waitForLive(reads('error'));
  expect(firstEpisodes()).toHaveLength(1);

  const gate = createGate();
  onTestFinished(() => gate.open());
  await first.prompt([bash('echo first'), {text: 'Three.', after: gate}]);
  await waitFor(() => gate.reached);
  await second.prompt([bash('echo second'), 'Four.']);
  await second.waitForLive(reads('done', 'Four.'));
  await first.waitForLive(reads('working', 'echo first'));
  const secondEpisodes = second.recordEpisodes();
  gate.open();
  await first.waitForLive(reads('done', 'Three.'));
  expect(secondEpisodes()).toHaveLength(1);

  await second.prompt([REFUSAL]);
  await second.waitForLive(reads('error'));
  await second.submit('/exit');
  await waitFor(async () => !(await second.row()));
  await first.waitForLive(reads('done', 'Three.'));
  expect((await first.row()).state).toMatch(setup ? 'done' : /done|idle/);
});

test('local commands leave a result or an error as it is, and a rewind clears it', async () => {
  const {claude, open} = await start();
  const session = await open();

  for (const [step, state] of [
    ['One.', 'done'],
    [REFUSAL, 'error'],
  ]) {
    await session.prompt([step]);
    const {sinceMs} = await session.waitForLive(reads(state));
    await waitFor(() => Date.now() > sinceMs + 1000);
    const episodes = session.recordEpisodes();
    // With a real API, /context keeps the status `busy` while it counts tokens, for longer than a row waits for a reason.
    claude.api.countingGate = createGate();
    await session.submit('/context');
    await session.waitForStatus('busy');
    const busyAtMs = Date.now();
    await waitFor(() => Date.now() > busyAtMs + 700);
    claude.api.countingGate.open();
    await session.waitForStatus('idle');
    await session.submit('/help');
    await session.waitForStatus('waiting');
    await session.pressUntil('Escape', (screen) => screen.includes('? for shortcuts'));
    await session.waitForStatus('idle');
    expect((await session.row()).state).toBe(state);
    expect(episodes()).toHaveLength(1);
  }

  for (const openMenu of [
    () => session.submit('/rewind'),
    () => session.pressUntil(['Escape', 'Escape'], (screen) => screen.includes('(current)')),
  ]) {
    await session.prompt(['To be removed.']);
    const {sinceMs} = await session.waitForLive(reads('done', 'To be removed.'));
    await waitFor(() => Date.now() > sinceMs + 1000);
    await openMenu();
    await session.pane.waitForText('(current)');
    await session.pressUntil('Up', (screen) => !screen.includes('❯ (current)'));
    await session.pressUntil('Enter', (screen) => screen.includes('Restore conversation'));
    await session.pressUntil('Enter', (screen) => !screen.includes('Restore conversation'));
    await session.waitForLive(reads('idle'));
    expect(await session.waitForState('idle')).toMatchObject({detail: '', unseen: false});
    await session.pane.press('C-u');
  }
});

test('a usage limit that Claude Code waits out is no need, until the wait is cancelled', async () => {
  const {sandbox, open} = await start();
  const session = await open({env: {ANTHROPIC_API_KEY: '', CLAUDE_CODE_OAUTH_TOKEN: 'sk-ant-oat01-made-up'}});
  const resetsAt = new Date((Math.floor(Date.now() / 1000) + 7200) * 1000);
  const headers = {
    'anthropic-ratelimit-unified-status': 'rejected',
    'anthropic-ratelimit-unified-reset': resetsAt.getTime() / 1000,
    'anthropic-ratelimit-unified-representative-claim': 'five_hour',
  };
  await session.prompt([{error: {status: 429, headers, type: 'rate_limit_error', message: 'Limit'}}]);
  await session.waitForState('error', (row) => row.continuesAt === resetsAt.toISOString());
  const {stdout} = await sandbox.bellboard(['status'], {env: {TZ: 'UTC'}});
  expect(stdout).toContain(`continues at ${resetsAt.toISOString().slice(11, 16)}`);
  expect((await sandbox.bellboard(['segment'])).stdout).toBe('');

  await session.pressUntil('Escape', (screen) => screen.includes('Automatic continue cancelled'));
  await session.waitForState('error', (row) => row.continuesAt === null);
  expect((await sandbox.bellboard(['segment'])).stdout).toContain('1 needs you');
});

test("a timer's tick keeps an unseen result and is not prompted, and a task that finishes the user's prompt is", async () => {
  const {sandbox, open} = await start();
  const session = await open();
  await session.prompt([
    call('CronCreate', {cron: '0 3 1 1 *', prompt: 'tick', recurring: true, durable: true}),
    'Scheduled.',
  ]);
  await session.waitForLive(reads('done', 'Scheduled.'));
  await session.prompt([
    bash('until [ -e built ]; do sleep 0.1; done', {run_in_background: true}),
    'Building.',
  ]);
  const result = await session.waitForLive(reads('background', 'Building.'));
  // A tick that follows the turn at once would count as part of it.
  await waitFor(() => Date.now() > result.sinceMs + 3000);
  const episodes = session.recordEpisodes();

  // A saved timer that is overdue runs at once.
  const file = 'proj/.claude/scheduled_tasks.json';
  const [timer] = JSON.parse(sandbox.read(file)).tasks;
  sandbox.write(file, {
    tasks: [{...timer, id: 'aaaa1111', cron: '0 3 * * *', createdAt: Date.now() - 2 * 86_400_000}],
  });
  await session.waitForLive(({evidence}) => /did not prompt, is (done|background)/.test(evidence));
  expect(await session.row()).toMatchObject({state: 'background', detail: 'Building.', unseen: true});
  expect(episodes()).toEqual([result.episode]);

  markSeen(result);
  const tick = await session.waitForLive((row) => row.turn?.prompted === false);
  expect(tick.unseen).toBe(false);
  expect((await session.row()).unseen).toBe(false);

  sandbox.write('proj/built', '');
  // The tick's own result can read `done` between the task's end and the turn that its notice starts.
  const finished = await session.waitForLive((row) => row.state === 'done' && row.turn.prompted);
  expect(finished.unseen).toBe(true);
  expect(finished.sinceMs).toBeGreaterThan(tick.sinceMs);
});
