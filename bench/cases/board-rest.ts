// What a board that stays open costs: at rest beside its sidecar, and after very many frames.
import fs from 'node:fs';
import path from 'node:path';
import {setTimeout as pause} from 'node:timers/promises';
import {startBoard} from '../../test/support/board.ts';
import {sidecarOf} from '../../test/support/sidecar.ts';
import {createTmux} from '../../test/support/tmux.ts';
import {waitFor} from '../../test/support/wait.ts';
import {type Case, inSandbox} from '../kit.ts';
import {usageOf} from '../process.ts';
import {startSessions} from '../screen.ts';

/** One whole period of the slowest thing that either does. */
const REST_MS = 60_000;
const FRAMES = 100_000;

async function rest(sandbox) {
  startSessions(sandbox, 10);
  const board = await startBoard(createTmux(sandbox));
  const pids = [await board.pid(), await sidecarOf(sandbox).waitForPid()];
  await pause(30_000);
  const before = pids.map(usageOf);
  await pause(REST_MS);
  const after = pids.map(usageOf);
  const figure = (name, [ours, sidecar], unit, atMost) => {
    const note = `board ${ours.toPrecision(2)}, sidecar ${sidecar.toPrecision(2)}`;
    return {name: `Board and sidecar, 10 quiet sessions: ${name}`, value: ours + sidecar, unit, atMost, note};
  };
  return [
    figure(
      'CPU',
      after.map(({cpuMs}, index) => ((cpuMs - before[index].cpuMs) / REST_MS) * 100),
      '% of a core',
      0.2,
    ),
    figure(
      'memory',
      after.map(({rssMb}) => rssMb),
      'MB',
      130,
    ),
  ];
}

async function manyFrames(sandbox) {
  startSessions(sandbox, 15);
  const report = path.join(sandbox.root, 'heap.json');
  const driver = path.join(import.meta.dirname, '../frame-driver.cjs');
  const env = {NODE_OPTIONS: `--require "${driver}"`, FRAMES, REPORT: report};
  await startBoard(createTmux(sandbox), {env, width: 40, height: 8});
  await waitFor(() => fs.existsSync(report), undefined, 20 * 60_000);
  const {earlyMb, lateMb} = JSON.parse(sandbox.read(report));
  const note = `${earlyMb.toFixed(1)} MB after 1,000, ${lateMb.toFixed(1)} MB at the end`;
  return [
    {name: 'Growth of the heap over 100,000 frames', value: lateMb - earlyMb, unit: 'MB', atMost: 1, note},
  ];
}

const measure: Case = async () => [
  ...(await inSandbox({sidecar: true}, rest)),
  ...(await inSandbox({}, manyFrames)),
];

export default measure;
