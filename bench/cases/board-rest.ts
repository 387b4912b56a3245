// What a board that stays open costs at rest, beside its sidecar, once it has been used.
import {setTimeout as pause} from 'node:timers/promises';
import {startBoard} from '../../test/support/board.ts';
import {sidecarOf} from '../../test/support/sidecar.ts';
import {createTmux} from '../../test/support/tmux.ts';
import {type Case, inSandbox} from '../kit.ts';
import {usageOf} from '../process.ts';
import {startSessions} from '../screen.ts';

/** One whole period of the slowest thing that either does. */
const REST_MS = 60_000;

async function rest(sandbox) {
  startSessions(sandbox, 10);
  const board = await startBoard(createTmux(sandbox));
  const pids = [await board.pid(), await sidecarOf(sandbox).waitForPid()];
  for (let press = 0; press < 200; press++) await board.press(press % 18 < 9 ? 'j' : 'k');
  await pause(30_000);
  const before = pids.map(usageOf);
  await pause(REST_MS);
  const after = pids.map(usageOf);
  const figure = (name, [ours, sidecar], unit, atMost) => {
    const note = `board ${ours.toPrecision(3)}, sidecar ${sidecar.toPrecision(3)}`;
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

const measure: Case = () => inSandbox({sidecar: true}, rest);

export default measure;
