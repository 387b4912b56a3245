// How soon the board shows what happened in the real Claude Code.
import {setTimeout as pause} from 'node:timers/promises';
import {prepareClaude} from '../../test/e2e/support/claude.ts';
import {bash, createGate} from '../../test/e2e/support/messages-api.ts';
import {CLI} from '../../test/support/sandbox.ts';
import {createTmux} from '../../test/support/tmux.ts';
import {waitFor} from '../../test/support/wait.ts';
import {type Case, inSandbox, medianOf} from '../kit.ts';
import {createScreens} from '../screen.ts';

const ROUNDS = 3;
/** Longer than a dialog ignores keys, and than the hooks of the step before take to end. */
const READING_MS = 1200;

const figure = (name, value, atMost) => ({name: `${name}, in Claude Code`, value, unit: 'ms', atMost});

/** Starts a turn that the API holds back, and gives the gate that lets `step` through. */
async function hold(session, step) {
  const gate = createGate();
  await session.prompt([{...step, after: gate}]);
  await waitFor(() => gate.reached);
  await pause(READING_MS);
  return gate;
}

/** Before the first token, where no hook and no transcript line tells of it. */
async function timeEsc(session, screens) {
  const gate = await hold(session, {text: 'Too late.'});
  const tookMs = await screens.time(() => session.pane.press('Escape'), 'idle');
  gate.open();
  // The prompt is put back for editing.
  await session.pane.press('C-u');
  return tookMs;
}

async function timeApproval(session, screens) {
  await session.prompt([bash('touch approved; sleep 1')]);
  await session.waitForState('approval');
  await pause(READING_MS);
  const tookMs = await screens.time(() => session.pane.press('Enter'), 'working');
  await session.waitForState('done');
  return tookMs;
}

async function timeError(session, screens) {
  const gate = await hold(session, {
    error: {status: 400, type: 'invalid_request_error', message: 'Refused.'},
  });
  return screens.time(gate.open, 'Refused.');
}

const measure: Case = () =>
  inSandbox({sidecar: true}, async (sandbox) => {
    const claude = await prepareClaude(sandbox);
    await sandbox.bellboard(['setup', '--yes']);
    const tmux = createTmux(sandbox);
    const screens = await createScreens(sandbox);
    await screens.time(() => screens.open([process.execPath, CLI]), 'Start your agent');

    const killMs = await medianOf(ROUNDS, async (round) => {
      const {pid} = await claude.start(tmux);
      // Processes are checked at intervals, so the kills are spread over one.
      await pause(READING_MS + round * 500);
      return screens.time(() => process.kill(pid, 'SIGKILL'), 'Start your agent');
    });
    const session = await claude.start(tmux);
    const timeOf = (measureOnce) => medianOf(ROUNDS, () => measureOnce(session, screens));
    return [
      figure('Esc to the right state', await timeOf(timeEsc), 500),
      figure('Approval in the terminal to the right state', await timeOf(timeApproval), 500),
      figure('API error to the right state', await timeOf(timeError), 500),
      figure('kill -9 to its row gone', killMs, 2000),
    ];
  });

export default measure;
