// How soon the board shows what happened in the real OpenCode, Pi and Copilot CLI.
import {setTimeout as pause} from 'node:timers/promises';
import {driveCopilot, driveOpenCode, drivePi} from '../../test/e2e/agents/drivers/chat.ts';
import {createGate} from '../../test/e2e/support/chat-api.ts';
import {CLI} from '../../test/support/sandbox.ts';
import {createTmux} from '../../test/support/tmux.ts';
import {waitFor} from '../../test/support/wait.ts';
import {type Case, type Figure, inSandbox, median} from '../kit.ts';
import {createScreens} from '../screen.ts';

const ROUNDS = 3;
/** Longer than a dialog ignores keys, and than the board takes to show the step before. */
const READING_MS = 1200;

const AGENTS = [
  {name: 'OpenCode 1', prepare: (sandbox) => driveOpenCode(sandbox, 1)},
  {name: 'OpenCode 2', prepare: (sandbox) => driveOpenCode(sandbox, 2)},
  {name: 'Pi', prepare: drivePi},
  {name: 'Copilot CLI', prepare: driveCopilot},
];

/** Runs three turns, and times each change from its cause: the API's response, or a key in the agent's terminal. */
async function timeRound({steps, interruptKeys, screen}, session, screens, round) {
  async function waitAt(gate) {
    await waitFor(() => gate.reached, session.pane.screen);
    await pause(READING_MS);
  }
  const [request, answer, never, refusal] = Array.from({length: 4}, createGate);

  await session.prompt([steps.after(request, steps.shell('touch file')), steps.say('All set.', answer)]);
  await waitAt(request);
  const approvalMs = await screens.time(request.open, 'approval');
  await pause(READING_MS);
  const workingMs = await screens.time(() => session.pane.press('Enter'), 'working');
  await waitAt(answer);
  const doneMs = await screens.time(answer.open, 'done');

  await session.pane.waitForNoText(screen.busy);
  await session.prompt([steps.say('Too late.', never)]);
  await waitAt(never);
  for (const key of interruptKeys.slice(1)) await session.pane.press(key);
  // Two presses with no time between them read as one key.
  await pause(150);
  const idleMs = await screens.time(() => session.pane.press('Escape'), 'idle');

  await session.pane.waitForNoText(screen.busy);
  await session.pane.press('C-u');
  await session.prompt([steps.after(refusal, steps.failure(`Refusal-${round}`))]);
  await waitAt(refusal);
  const errorMs = await screens.time(refusal.open, `Refusal-${round}`);
  await session.pane.waitForNoText(screen.busy);
  return {
    'A request': approvalMs,
    'Approval in the terminal': workingMs,
    "A turn's end": doneMs,
    Esc: idleMs,
    'API error': errorMs,
  };
}

function timeStates({name, prepare}): Promise<Figure[]> {
  return inSandbox({sidecar: true}, async (sandbox) => {
    const agent = await prepare(sandbox);
    await sandbox.bellboard(['setup', '--yes'], {reject: true});
    const session = await agent.start(createTmux(sandbox));
    const screens = await createScreens(sandbox);
    await screens.time(() => screens.open([process.execPath, CLI]), 'keys');
    const rounds = [];
    for (let round = 0; round < ROUNDS; round++) rounds.push(await timeRound(agent, session, screens, round));
    return Object.keys(rounds[0]).map((change) => ({
      name: `${change} to the right state, in ${name}`,
      value: median(rounds.map((round) => round[change])),
      unit: 'ms',
      atMost: 500,
    }));
  });
}

const measure: Case = async () => {
  const figures: Figure[] = [];
  for (const agent of AGENTS) figures.push(...(await timeStates(agent)));
  return figures;
};

export default measure;
