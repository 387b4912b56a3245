import fs from 'node:fs';
import {bestEffort} from '../src/core/errors.ts';
import {listChildPids, readStat} from '../src/system/process/linux.ts';

/** What a running process has used so far: CPU of all its threads, resident memory and open files. Linux only. */
export function usageOf(pid: number) {
  const runNs = (task) =>
    Number(fs.readFileSync(`/proc/${pid}/task/${task}/schedstat`, 'utf8').split(' ')[0]);
  const cpuMs = fs.readdirSync(`/proc/${pid}/task`).reduce((sum, task) => sum + runNs(task), 0) / 1e6;
  const rssMb = Number(/VmRSS:\s+(\d+)/.exec(fs.readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024;
  return {cpuMs, rssMb, openFiles: fs.readdirSync(`/proc/${pid}/fd`).length};
}

/** The CPU time of a process and of all that it has started, ended or not. */
export function treeCpuMs(pid: number): number {
  const [user, system, childUser, childSystem] = readStat(pid)
    .slice(11, 15)
    .map((ticks) => Number(ticks) * 10);
  // `usageOf` is exact, but leaves out threads that have ended.
  const ownMs = Math.max(user + system, Math.round(usageOf(pid).cpuMs));
  // A child may end while it is read.
  const children = listChildPids(pid).map((child) => bestEffort(() => treeCpuMs(child)) ?? 0);
  return children.reduce((sum, ms) => sum + ms, ownMs + childUser + childSystem);
}
