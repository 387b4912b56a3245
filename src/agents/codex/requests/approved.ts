import {listChildren} from '../../../system/process/index.ts';
import type {ReadContext} from '../../../store/reader.ts';
import {logErrors} from '../../../store/log.ts';
import type {Chore} from '../daemon/tasks.ts';
import {askFiles, factFiles, mirrorFiles} from '../state/records.ts';

const isLinux = process.platform === 'linux';
/** Off Linux each poll runs `ps`. */
const POLL_MS = isLinux ? 250 : 2000;

/**
 * Without the daemon, Codex writes nothing between an approval in its terminal and the command's end. So while a
 * command waits, this looks for it among that Codex's new child processes, and closes the request when it runs.
 * Not on Windows.
 */
export function watchApprovedCommands(): Chore {
  let waiting = new Map<string, {pid: number; command: string; earlier: number[]}>();
  let timer: NodeJS.Timeout | undefined;

  function poll(): void {
    for (const [id, {pid, command, earlier}] of waiting) {
      const fresh = listChildren(pid).filter((child) => !earlier.includes(child.pid));
      if (fresh.some(({args}) => runs(args, command))) logErrors('Codex link', () => askFiles.remove(id));
    }
  }

  function stop(): void {
    clearInterval(timer);
    timer = undefined;
  }

  function update({reader}: ReadContext): void {
    const known = waiting;
    waiting = new Map();
    for (const [id, {rootId, request}] of askFiles.readAll(reader)) {
      const host = factFiles.read(rootId, reader)?.origin?.host.process;
      if (request.body.type !== 'command' || !host || reader.liveness(host) !== 'alive') continue;
      if (mirrorFiles.read(rootId, reader)?.link) continue;
      waiting.set(
        id,
        known.get(id) ?? {
          pid: host.pid,
          command: request.body.command,
          earlier: listChildren(host.pid).map(({pid}) => pid),
        },
      );
    }
    if (waiting.size > 0) timer ??= setInterval(poll, POLL_MS);
    else stop();
  }

  return {update, stop};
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
