// How soon the open board shows a change, and how soon an answer reaches the agent.
import {setTimeout as pause} from 'node:timers/promises';
import {prepareClaude} from '../../test/e2e/support/claude.ts';
import {bash} from '../../test/e2e/support/messages-api.ts';
import {CLI} from '../../test/support/sandbox.ts';
import {createTmux} from '../../test/support/tmux.ts';
import {type Case, inSandbox, medianOf} from '../kit.ts';
import {createScreens, startSessions} from '../screen.ts';

/** Longer than a request must have been on screen. */
const READING_MS = 1000;

function withBoard(count, work) {
  return inSandbox({}, async (sandbox) => {
    const claude = await prepareClaude(sandbox);
    await sandbox.bellboard(['setup', '--yes']);
    const sessions = startSessions(sandbox, count);
    const screens = await createScreens(sandbox);
    await screens.time(() => screens.open([process.execPath, CLI]), 'project-');
    await pause(1500);
    return work({sandbox, claude, sessions, screens});
  });
}

function timeChange({sessions: [session], screens}) {
  return medianOf(15, async (round) => {
    await pause(150);
    const tookMs = await screens.time(
      () => session.setStatus('waiting', {waitingFor: 'permission prompt'}),
      'approval',
    );
    await pause(150 + round);
    await screens.time(() => session.setStatus('busy'), 'working');
    return tookMs;
  });
}

function timeAnswer({sessions: [session], screens}) {
  return medianOf(5, async (round) => {
    const {waiting, decision} = await session.ask('Bash', {command: `echo ${round}`});
    screens.press('g');
    await pause(READING_MS);
    await screens.time(() => screens.press('y'), 'Allowing');
    const startMs = performance.now();
    // Tab performs the pending action at once.
    screens.press('Tab');
    await waiting;
    const tookMs = performance.now() - startMs;
    if ((await decision)?.behavior !== 'allow') throw new Error('The key was not taken.');
    await pause(500);
    return tookMs;
  });
}

/** From the moment at which the real Claude Code stamps its status file `waiting`, to the command on the board. */
async function timeDialog({sandbox, claude, screens}) {
  const session = await claude.start(createTmux(sandbox), {project: 'real'});
  // Only the selected row's details tell a request from a mere tool call in the transcript.
  await pause(500);
  screens.press('G');
  return medianOf(5, async (round) => {
    const shown = screens.printed('asks to run').then(() => Date.now());
    await session.prompt([bash(`touch file-${round}`)]);
    const tookMs = (await shown) - JSON.parse(sandbox.read(session.statusFile)).statusUpdatedAt;
    await pause(READING_MS);
    screens.press('n');
    await session.waitForState('done');
    await pause(500);
    return tookMs;
  });
}

const measure: Case = async () => {
  const figure = (name, value, atMost) => ({name, value, unit: 'ms', atMost});
  return [
    figure('A file changes, to the screen, 10 sessions', await withBoard(10, timeChange), 50),
    figure('A file changes, to the screen, 500 sessions', await withBoard(500, timeChange), 30),
    figure("An answer is performed, to the hook's exit", await withBoard(10, timeAnswer), 30),
    figure('Dialog opened in Claude Code, to its request on the board', await withBoard(9, timeDialog), 150),
  ];
};

export default measure;
