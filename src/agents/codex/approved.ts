import fs from 'node:fs';
import {watchWith} from '../../store/live-reader.ts';
import {listFolder} from '../../system/files.ts';
import type {Link} from '../agent.ts';
import {argumentsOf} from './host.ts';
import {tolerate} from './passes.ts';
import {askFiles, factFiles, mirrorFiles} from './records.ts';

const POLL_MS = 250;

/**
 * Without the daemon, Codex writes nothing between an approval in its terminal and the command's end. So while a
 * command waits, this looks for it among that Codex's new child processes, and closes the request when it runs.
 * Linux only.
 */
export function watchApprovedCommands(): Link {
  let timers: NodeJS.Timeout[] = [];
  let earlier = new Map<string, number[]>();
  const stopPolling = () => timers.forEach((timer) => clearInterval(timer));

  const watch = watchWith((reader) => {
    const known = earlier;
    stopPolling();
    timers = [];
    earlier = new Map();
    for (const [id, {rootId, request}] of askFiles.readAll(reader)) {
      const {body} = request;
      const host = factFiles.read(rootId, reader)?.origin?.host.process;
      if (body.type !== 'command' || !host || reader.liveness(host) !== 'alive') continue;
      if (mirrorFiles.read(rootId, reader)?.link) continue;
      const before = known.get(id) ?? childrenOf(host.pid);
      const isIt = (pid: number) => !before.includes(pid) && runs(argumentsOf(pid), body.command);
      earlier.set(id, before);
      timers.push(
        setInterval(() => childrenOf(host.pid).some(isIt) && tolerate(() => askFiles.remove(id)), POLL_MS),
      );
    }
  });
  return {
    stop() {
      watch.stop();
      stopPolling();
    },
  };
}

/** Whether a process runs that command: as a shell that has it whole, or as its last part, which the shell became. */
export function runs([program = '', ...args]: string[], command: string): boolean {
  const words = (text: string) => ` ${text.replace(/["']/g, '').trim().split(/\s+/).join(' ')}`;
  const isShell = args.at(-2)?.endsWith('c') === true && program.endsWith('sh');
  if (isShell) return args.at(-1) === command;
  // A script has its interpreter and its whole path in front.
  const forms = [[program, ...args], ...(args[0]?.includes('/') ? [args] : [])];
  return forms.some((form) => words(command).endsWith(words(form.join(' ').replace(/^\/\S*\//, ''))));
}

function childrenOf(pid: number): number[] {
  return listFolder(`/proc/${pid}/task`).flatMap((task) => {
    try {
      return fs
        .readFileSync(`/proc/${pid}/task/${task}/children`, 'utf8')
        .split(' ')
        .filter(Boolean)
        .map(Number);
    } catch {
      // That thread has just ended.
      return [];
    }
  });
}
