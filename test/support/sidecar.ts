import fs from 'node:fs';
import path from 'node:path';
import {isSuspended, livenessOf, processRef} from '../../src/system/process/index.ts';
import {fakeClaude} from './fake-claude.ts';
import {waitFor} from './wait.ts';

export const isAlive = (pid) => livenessOf(processRef(pid)) === 'alive';

/**
 * Stops a Node process while it waits for events. One that is stopped inside a callback may hold a lock, and finishes
 * that callback when it continues. Only Linux tells what a process is waiting for.
 */
export async function freeze(pid) {
  const isIdle = () => /epoll|ep_poll/.test(fs.readFileSync(`/proc/${pid}/wchan`, 'utf8'));
  await waitFor(() => (process.platform !== 'linux' || isIdle()) && process.kill(pid, 'SIGSTOP'));
  await waitFor(() => isSuspended(processRef(pid)));
}

const readLines = (file) =>
  (fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : '')
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));

/** Looks in on the sandbox's sidecar, and ends it with the sandbox. */
export function sidecarOf(sandbox) {
  const pidfile = path.join(sandbox.state, 'sidecar/claim.json');

  function pid() {
    try {
      return JSON.parse(fs.readFileSync(pidfile, 'utf8')).value.process.pid;
    } catch {
      return undefined;
    }
  }

  // Only Linux lets the sandbox find a detached process by itself.
  if (process.platform !== 'linux')
    sandbox.onDispose(() => pid() && isAlive(pid()) && process.kill(pid(), 'SIGKILL'));
  const log = () => readLines(path.join(sandbox.state, 'log.jsonl'));
  const describe = () =>
    log()
      .map(({text}) => text)
      .join('\n');
  return {
    pidfile,
    pid,
    log,
    describe,
    /** Waits for a sidecar other than that one, and gives its pid. */
    waitForPid: (formerPid?) => waitFor(() => pid() !== formerPid && pid(), describe),
    waitForLog: (wanted) => waitFor(() => log().find(({text}) => text.includes(wanted)), describe),
  };
}

/** An alert command that appends its input to the file, for this platform's shell. */
export function appendCommand(file) {
  if (process.platform !== 'win32') return `cat >> '${file}'`;
  // Commands that run at once take turns, because only one can have the file open.
  return `$text = [Console]::In.ReadToEnd(); while ($true) { try { [IO.File]::AppendAllText('${file}', $text); break } catch [IO.DirectoryNotFoundException] { exit 1 } catch {} }`;
}

/** Settings that send every alert to a command which records it, and to nothing that could reach a real desktop. */
export function recordAlerts(sandbox, alerts = {}) {
  const file = path.join(sandbox.root, 'alerts.jsonl');
  const row = {need: ['command'], done: ['command'], notice: ['command']};
  sandbox.configure({alerts: {command: appendCommand(file), nearby: row, away: row, ...alerts}});
  const all = () => readLines(file);
  const {describe} = sidecarOf(sandbox);
  const waitForTitle = (title) => waitFor(() => all().find((alert) => alert.title === title), describe);
  return {
    file,
    all,
    waitFor: waitForTitle,
    /** Every title so far. It first sends one more alert and waits for that, behind which none can still be queued. */
    async titles() {
      const project = `sentinel-${all().length}`;
      await fakeClaude(sandbox, {project}).fail();
      await waitForTitle(`${project} stopped with an error`);
      return all()
        .map(({title}) => title)
        .filter((title) => !title.startsWith('sentinel'));
    },
  };
}
