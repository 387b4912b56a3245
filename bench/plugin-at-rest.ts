import fs from 'node:fs';
import {setTimeout as pause} from 'node:timers/promises';
import {type Figure, median} from './kit.ts';
import {usageOf} from './process.ts';

const SESSIONS = 3;
/** Past the work that an agent does after its start. */
const SETTLING_MS = 20_000;
const REST_MS = 60_000;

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

/** What our plugin adds to an idle session. Sessions with and without it rest side by side. */
export async function measurePluginAtRest(agent: string, startWith, startWithout): Promise<Figure[]> {
  const groups: number[][] = [[], []];
  for (let index = 0; index < SESSIONS; index++) {
    groups[0].push((await startWith()).pid);
    groups[1].push((await startWithout()).pid);
  }
  await pause(SETTLING_MS);
  const before = new Map(groups.flat().map((pid) => [pid, sumOverTree(pid, readCpuMs)]));
  await pause(REST_MS);
  const figure = (name, unit, measureOne) => {
    const [ours, plain] = groups.map((pids) => median(pids.map(measureOne)));
    const note = `${ours.toFixed(0)} with it, ${plain.toFixed(0)} without`;
    return {name: `The plugin in one idle ${agent} session: ${name}`, value: ours - plain, unit, note};
  };
  return [
    figure('CPU', 'ms a minute', (pid) => sumOverTree(pid, readCpuMs) - before.get(pid)),
    figure('memory', 'MB', (pid) => sumOverTree(pid, (each) => usageOf(each).rssMb)),
  ];
}
