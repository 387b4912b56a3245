// What open requests cost: each one's hook stays until the request is answered.
import fs from 'node:fs';
import {setTimeout as pause} from 'node:timers/promises';
import {fakeClaude} from '../../test/support/fake-claude.ts';
import {type Case, inSandbox, median} from '../kit.ts';
import {usageOf} from '../process.ts';

const HOOKS = 30;
/** Past the collections with which V8 shrinks an idle heap. */
const SETTLING_MS = 20_000;
/** One whole period of the slowest thing that a hook does. */
const REST_MS = 12_000;

/** The proportional set size, in which a page that several processes share is divided among them. */
function pssMb(pid) {
  return Number(/^Pss:\s+(\d+)/m.exec(fs.readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'))[1]) / 1024;
}

const measure: Case = () =>
  inSandbox({sidecar: true}, async (sandbox) => {
    // The very first hook compiles the code, and stores it for the later ones as it exits.
    const first = await fakeClaude(sandbox, {project: 'first'}).ask();
    await pause(1000);
    first.waiting.kill();
    await first.waiting;

    const pids = [];
    for (let index = 0; index < HOOKS; index++) {
      const {waiting} = await fakeClaude(sandbox, {project: `project-${index}`}).ask();
      pids.push(waiting.pid);
    }
    const memory = (name) => {
      const value = pids.reduce((sum, pid) => sum + pssMb(pid), 0);
      return {name, value, unit: 'MB (PSS)', atMost: 300};
    };
    await pause(SETTLING_MS);
    const alone = memory(`${HOOKS} waiting hooks`);

    const large = {file_path: 'large.txt', content: 'A line of a large file.\n'.repeat(5_000_000 / 24)};
    await fakeClaude(sandbox, {project: 'large'}).ask('Write', large);
    const before = pids.map(usageOf);
    await pause(REST_MS);
    const cpuMs = median(pids.map((pid, index) => usageOf(pid).cpuMs - before[index].cpuMs));
    return [
      alone,
      memory("The same, with another session's request of 5 MB open"),
      {name: 'CPU of one waiting hook', value: (cpuMs / REST_MS) * 100, unit: '% of a core'},
    ];
  });

export default measure;
