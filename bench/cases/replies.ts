// How soon a reply from the board starts a turn in the real Claude Code, and what its plugin costs at rest.
import fs from 'node:fs';
import {setTimeout as pause} from 'node:timers/promises';
import {prepareClaude} from '../../test/e2e/support/claude.ts';
import {CLI} from '../../test/support/sandbox.ts';
import {createTmux} from '../../test/support/tmux.ts';
import {type Case, inSandbox, median, medianOf} from '../kit.ts';
import {usageOf} from '../process.ts';
import {createScreens} from '../screen.ts';

const ROUNDS = 7;
const SESSIONS = 3;
/** Past the work that Claude Code does after its start. */
const SETTLING_MS = 20_000;
const REST_MS = 60_000;

/** From Enter until the API receives the prompt. */
async function timeReplies(sandbox, claude) {
  const session = await claude.start(createTmux(sandbox));
  const screens = await createScreens(sandbox);
  await screens.time(() => screens.open([process.execPath, CLI]), 'idle');
  return medianOf(ROUNDS, async (round) => {
    const text = `reply-${round}`;
    await pause(1500);
    await screens.time(() => screens.press('>'), 'send');
    screens.press(text);
    await pause(1000);
    const received = new Promise<number>((resolve) => {
      claude.api.intercept = (body) => {
        if (body.tools?.length && JSON.stringify(body.messages).includes(text)) resolve(performance.now());
      };
    });
    const startMs = performance.now();
    screens.press('Enter');
    const tookMs = (await received) - startMs;
    await session.waitForState('done');
    return tookMs;
  });
}

function listTree(pid): number[] {
  const children = fs
    .readdirSync(`/proc/${pid}/task`)
    .flatMap((task) => fs.readFileSync(`/proc/${pid}/task/${task}/children`, 'utf8').match(/\d+/g) ?? []);
  return [pid, ...children.flatMap((child) => listTree(Number(child)))];
}

/** Unlike `usageOf`, this counts the threads that have ended. The kernel counts in steps of 10 ms. */
function readCpuMs(pid) {
  const fields = fs.readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ');
  return (Number(fields[11]) + Number(fields[12])) * 10;
}

const sumOverTree = (pid, read) => listTree(pid).reduce((sum, each) => sum + read(each), 0);

/** Sessions with and without the plugin rest side by side. */
async function measureRest(sandbox, withPlugin, withoutPlugin) {
  const tmux = createTmux(sandbox, 'rest');
  const groups: number[][] = [[], []];
  for (let index = 0; index < SESSIONS; index++) {
    groups[0].push((await withPlugin.start(tmux)).pid);
    groups[1].push((await withoutPlugin.start(tmux)).pid);
  }
  await pause(SETTLING_MS);
  const before = new Map(groups.flat().map((pid) => [pid, sumOverTree(pid, readCpuMs)]));
  await pause(REST_MS);
  const figure = (name, unit, measureOne) => {
    const [ours, plain] = groups.map((pids) => median(pids.map(measureOne)));
    const note = `${ours.toFixed(0)} with it, ${plain.toFixed(0)} without`;
    return {name: `The plugin in one idle Claude Code session: ${name}`, value: ours - plain, unit, note};
  };
  return [
    figure('CPU', 'ms a minute', (pid) => sumOverTree(pid, readCpuMs) - before.get(pid)),
    figure('memory', 'MB', (pid) => sumOverTree(pid, (each) => usageOf(each).rssMb)),
  ];
}

const measure: Case = () =>
  inSandbox({sidecar: true}, async (sandbox) => {
    const claude = await prepareClaude(sandbox);
    await sandbox.bellboard(['setup', '--yes', '--reply']);
    const value = await timeReplies(sandbox, claude);
    const plain = await prepareClaude(sandbox, {configDir: '.claude-plain'});
    return [
      {name: 'Enter on a reply to the turn starting, in Claude Code', value, unit: 'ms', atMost: 500},
      ...(await measureRest(sandbox, claude, plain)),
    ];
  });

export default measure;
