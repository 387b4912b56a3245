// What our plugins cost the real OpenCode and Pi, at their start and at rest.
import {setTimeout as pause} from 'node:timers/promises';
import {driveOpenCode, drivePi} from '../../test/e2e/agents/drivers/chat.ts';
import {sidecarOf} from '../../test/support/sidecar.ts';
import {createTmux} from '../../test/support/tmux.ts';
import {type Case, type Figure, inSandbox, median} from '../kit.ts';
import {measurePluginAtRest} from '../plugin-at-rest.ts';

const ROUNDS = 7;
const SETTLING_MS = 1200;

const AGENTS = [
  {name: 'OpenCode 1', prepare: (sandbox) => driveOpenCode(sandbox, 1)},
  {name: 'OpenCode 2', prepare: (sandbox) => driveOpenCode(sandbox, 2)},
  {name: 'Pi', prepare: drivePi},
];

/** The two take turns. The first round is left out, as it fills caches and starts OpenCode 2's service. */
async function timeStarts(name, machines): Promise<Figure> {
  const samples: number[][] = [[], []];
  for (let round = -1; round < ROUNDS; round++) {
    for (const [index, {agent, tmux}] of machines.entries()) {
      const startMs = performance.now();
      const {pane} = await agent.start(tmux);
      if (round >= 0) samples[index].push(performance.now() - startMs);
      await pause(SETTLING_MS);
      await tmux.tmux('kill-pane', '-t', pane.id);
      await pause(SETTLING_MS);
    }
  }
  const [ours, plain] = samples.map(median);
  const note = `${ours.toFixed(0)} with it, ${plain.toFixed(0)} without`;
  return {name: `The plugin in ${name}: time until the prompt shows`, value: ours - plain, unit: 'ms', note};
}

/** Compares two homes, of which only the first has our plugin. */
function measurePlugin({name, prepare}): Promise<Figure[]> {
  return inSandbox({sidecar: true}, (ours) =>
    inSandbox({}, async (plain) => {
      const machines = [];
      for (const sandbox of [ours, plain])
        machines.push({agent: await prepare(sandbox), tmux: createTmux(sandbox)});
      await ours.bellboard(['setup', '--yes', '--reply'], {reject: true});
      // An open stream keeps one sidecar running, which would otherwise count as a child of the session that started it.
      ours.bellboard(['stream']);
      await sidecarOf(ours).waitForPid();
      const starters = machines.map(({agent, tmux}) => async () => {
        const session = await agent.start(tmux);
        await session.prompt(['All set.']);
        await session.pane.waitForText('All set.');
        return session;
      });
      return [
        await timeStarts(name, machines),
        ...(await measurePluginAtRest(name, starters[0], starters[1])),
      ];
    }),
  );
}

const measure: Case = async () => {
  const figures: Figure[] = [];
  for (const agent of AGENTS) figures.push(...(await measurePlugin(agent)));
  return figures;
};

export default measure;
