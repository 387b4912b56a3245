// The board's latency targets on the real Codex, and what its hooks and rows cost.
import fs from 'node:fs';
import path from 'node:path';
import {setTimeout as pause} from 'node:timers/promises';
import {withDeadline} from '../../src/system/timing.ts';
import {prepareCodex} from '../../test/e2e/support/codex.ts';
import {command, failure, held, say} from '../../test/e2e/support/responses-api.ts';
import {CLI} from '../../test/support/sandbox.ts';
import {createTmux} from '../../test/support/tmux.ts';
import {BARE_NODE, type Case, compare, inSandbox, median, medianOf, ratio} from '../kit.ts';
import {createScreens} from '../screen.ts';

const ROUNDS = 3;
/** Longer than the guards of both Codex's dialog and the board. */
const READING_MS = 1200;

const figure = (name, value, atMost) => ({name, value, unit: 'ms', atMost});

function withSession(args, work) {
  return inSandbox({sidecar: true}, async (sandbox) => {
    const codex = await prepareCodex(sandbox);
    await sandbox.bellboard(['setup', '--yes']);
    await sandbox.bellboard(['config', 'set', 'replies.enabled', 'true']);
    const session = await codex.start(createTmux(sandbox), {args});
    const screens = await createScreens(sandbox);
    await screens.time(() => screens.open([process.execPath, CLI]), 'idle');
    await pause(1000);

    /** Opens a dialog, and gives the wall-clock time at which the board showed its request. */
    async function ask() {
      const shown = screens.printed('asks to run').then(() => Date.now());
      await session.prompt([command('sleep 1')]);
      await shown;
      await pause(READING_MS);
      return shown;
    }

    return work({sandbox, codex, session, screens, ask});
  });
}

/** From the time that the daemon stamps on a request, and until the daemon confirms the answer. */
async function timeBoardAnswers({sandbox, session, screens, ask}) {
  const folder = path.join(sandbox.state, 'live/codex');
  const requests = () => {
    const [name] = fs.readdirSync(folder).filter((file) => file.endsWith('.json'));
    return JSON.parse(sandbox.read(path.join(folder, name))).value.requests;
  };
  const opening: number[] = [];
  const answerMs = await medianOf(ROUNDS, async () => {
    opening.push((await ask()) - requests()[0].request.openedAtMs);
    const watcher = fs.watch(folder);
    const confirmed = new Promise((resolve) =>
      watcher.on('change', () => requests().length === 0 && resolve(0)),
    );
    await screens.time(() => screens.press('y'), 'Allowing');
    const startMs = performance.now();
    // Tab performs the pending action at once.
    screens.press('Tab');
    await confirmed;
    const tookMs = performance.now() - startMs;
    watcher.close();
    await session.waitForState('done');
    return tookMs;
  });
  return [
    figure('Dialog opened in Codex, to its request on the board', median(opening), 150),
    figure("An answer is performed, to the confirmation of Codex's daemon", answerMs, 30),
  ];
}

async function timeReplies({codex, session, screens}) {
  const tookMs = await medianOf(ROUNDS, async () => {
    const response = held(say('Answered.'));
    await screens.time(() => screens.press('>'), 'new line');
    screens.press(codex.script([response.step]));
    await pause(READING_MS);
    const startMs = performance.now();
    screens.press('Enter');
    await withDeadline(response.asked, 30_000);
    const askedAfterMs = performance.now() - startMs;
    await session.waitForState('working');
    response.release();
    await session.waitForState('done');
    return askedAfterMs;
  });
  return [figure("Enter on a reply, to Codex's request to the API", tookMs, 500)];
}

async function timeStates({session, screens, ask}, mode) {
  const timeKey = (key, shown, last) =>
    medianOf(ROUNDS, async () => {
      await ask();
      const tookMs = await screens.time(() => session.pane.press(key), shown);
      await session.waitForState(last);
      return tookMs;
    });
  const timeError = () =>
    medianOf(ROUNDS, async () => {
      const response = held(failure(400, {message: 'Refused.'}));
      await session.prompt([response.step]);
      await response.asked;
      await session.waitForState('working');
      return screens.time(response.release, 'Refused.');
    });
  return [
    figure(`Approval in Codex ${mode}, to the right state`, await timeKey('y', 'working', 'done'), 500),
    figure(`Esc in Codex ${mode}, to the right state`, await timeKey('Escape', 'idle', 'idle'), 500),
    figure(`API error in Codex ${mode}, to the right state`, await timeError(), 500),
    figure(
      `kill -9 of Codex ${mode}, to its row gone`,
      await screens.time(() => process.kill(session.pid, 'SIGKILL'), 'closed'),
      2000,
    ),
  ];
}

/** Beside 10 real sessions that have each finished a turn. */
function measureCpu() {
  return inSandbox({sidecar: true}, async (sandbox) => {
    const codex = await prepareCodex(sandbox);
    await sandbox.bellboard(['setup', '--yes']);
    const tmux = createTmux(sandbox);
    for (let index = 0; index < 10; index++) {
      const session = await codex.start(tmux, {project: `project-${index}`});
      await session.prompt([]);
      await session.waitForState('done');
    }
    const [{hooks}] = JSON.parse(sandbox.read('.codex/hooks.json')).hooks.UserPromptSubmit;
    const payload = {
      hook_event_name: 'UserPromptSubmit',
      session_id: 'bench',
      turn_id: '1',
      cwd: sandbox.home,
    };
    const {node, hook, segment} = await compare(
      sandbox,
      {
        node: BARE_NODE,
        hook: {command: ['/bin/sh', '-c', hooks[0].command], input: JSON.stringify(payload)},
        segment: {command: [process.execPath, CLI, 'segment']},
      },
      {rounds: 21},
    );
    return [
      ratio('CPU of a Codex hook, launcher included', hook.cpuMs, 'node -e 0', node.cpuMs, 1.4),
      ratio('CPU of segment, 10 Codex sessions', segment.cpuMs, 'node -e 0', node.cpuMs, 1.6),
    ];
  });
}

const measure: Case = async () => [
  ...(await withSession([], async (desk) => [
    ...(await timeBoardAnswers(desk)),
    ...(await timeReplies(desk)),
    ...(await timeStates(desk, 'with the daemon')),
  ])),
  ...(await withSession(['--no-daemon'], (desk) => timeStates(desk, 'without the daemon'))),
  ...(await measureCpu()),
];

export default measure;
