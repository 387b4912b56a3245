import fs from 'node:fs';

/** What a running process has used so far: CPU of all its threads, resident memory and open files. Linux only. */
export function usageOf(pid: number) {
  const runNs = (task) =>
    Number(fs.readFileSync(`/proc/${pid}/task/${task}/schedstat`, 'utf8').split(' ')[0]);
  const cpuMs = fs.readdirSync(`/proc/${pid}/task`).reduce((sum, task) => sum + runNs(task), 0) / 1e6;
  const rssMb = Number(/VmRSS:\s+(\d+)/.exec(fs.readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024;
  return {cpuMs, rssMb, openFiles: fs.readdirSync(`/proc/${pid}/fd`).length};
}
