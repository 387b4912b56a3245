import fs from 'node:fs';
import {listChildPids, readStat} from '../src/system/process/linux.ts';

/** What a running process has used so far: CPU of all its threads, resident memory and open files. Linux only. */
export function usageOf(pid: number) {
  const runNs = (task) =>
    Number(fs.readFileSync(`/proc/${pid}/task/${task}/schedstat`, 'utf8').split(' ')[0]);
  const cpuMs = fs.readdirSync(`/proc/${pid}/task`).reduce((sum, task) => sum + runNs(task), 0) / 1e6;
  const rssMb = Number(/VmRSS:\s+(\d+)/.exec(fs.readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024;
  return {cpuMs, rssMb, openFiles: fs.readdirSync(`/proc/${pid}/fd`).length};
}

/** The CPU time of a process and of all that it has started, ended or not. The kernel counts it in steps of 10 ms. */
export function treeCpuMs(pid: number): number {
  const ticks = (readStat(pid) ?? []).slice(11, 15).reduce((sum, field) => sum + Number(field), 0);
  return listChildPids(pid).reduce((sum, child) => sum + treeCpuMs(child), ticks * 10);
}
