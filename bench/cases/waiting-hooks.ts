// What each open request costs: its hook stays, until the request is answered.
import fs from 'node:fs';
import {setTimeout as pause} from 'node:timers/promises';
import {fakeClaude} from '../../test/support/fake-claude.ts';
import {type Case, inSandbox, median} from '../kit.ts';
import {usageOf} from '../process.ts';

const HOOKS = 10;
/** Past the collection with which V8 shrinks a heap that has come to rest. */
const SETTLING_MS = 10_000;
/** One whole period of the slowest thing that a hook does. */
const REST_MS = 12_000;

function privateMb(pid) {
  const kb = /Private_Dirty:\s+(\d+)/.exec(fs.readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'))[1];
  return Number(kb) / 1024;
}

const measure: Case = () =>
  inSandbox({sidecar: true}, async (sandbox) => {
    const pids = [];
    for (let index = 0; index < HOOKS; index++) {
      const {waiting} = await fakeClaude(sandbox, {project: `project-${index}`}).ask();
      pids.push(waiting.pid);
    }
    await pause(SETTLING_MS);
    const before = pids.map(usageOf);
    await pause(REST_MS);
    const after = pids.map(usageOf);
    const cpuMs = median(after.map((usage, index) => usage.cpuMs - before[index].cpuMs));
    return [
      {
        name: `A waiting hook, one of ${HOOKS}: memory`,
        value: median(after.map(({rssMb}) => rssMb)),
        unit: 'MB',
        note: `${median(pids.map(privateMb)).toFixed(0)} MB of it not shared with other Node processes`,
      },
      {name: `A waiting hook, one of ${HOOKS}: CPU`, value: (cpuMs / REST_MS) * 100, unit: '% of a core'},
    ];
  });

export default measure;
