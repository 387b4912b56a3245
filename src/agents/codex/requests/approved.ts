import {listChildren, mayHaveRecentInput} from '../../../system/process/index.ts';
import type {ReadContext} from '../../../store/reader.ts';
import {logErrors} from '../../../store/log.ts';
import type {SidecarTask} from '../daemon/tasks.ts';
import {requestFiles, eventFiles, snapshotFiles} from '../state/records.ts';

const isLinux = process.platform === 'linux';
/** Off Linux each poll runs `ps`. */
const POLL_MS = isLinux ? 250 : 2000;
/** On macOS, only one poll in so many runs `ps` while nothing is typed in Codex's terminal. */
const POLLS_WITHOUT_INPUT = 5;

/**
 * Without the daemon, Codex writes nothing between an approval in its terminal and the command's end. So while a
 * command waits, this looks for it among that Codex's new child processes, and closes the request when it runs.
 * Not on Windows.
 */
export function watchApprovedCommands(): SidecarTask {
  let waiting = new Map<string, {pid: number; command: string; earlier: number[]}>();
  let timer: NodeJS.Timeout | undefined;
  let polls = 0;

  function poll(): void {
    const isDue = ++polls % POLLS_WITHOUT_INPUT === 0;
    for (const [id, {pid, command, earlier}] of waiting) {
      if (!isDue && !mayHaveRecentInput(pid)) continue;
      const fresh = listChildren(pid).filter((child) => !earlier.includes(child.pid));
      if (fresh.some(({args}) => runsCommand(args, command)))
        logErrors('Codex connection', () => requestFiles.remove(id));
    }
  }

  function stop(): void {
    clearInterval(timer);
    timer = undefined;
  }

  function update({reader}: ReadContext): void {
    const known = waiting;
    waiting = new Map();
    for (const [id, {rootId, request}] of requestFiles.readAll(reader)) {
      const codex = eventFiles.read(rootId, reader)?.origin?.host.process;
      if (request.body.type !== 'command' || !codex || reader.liveness(codex) !== 'alive') continue;
      if (snapshotFiles.read(rootId, reader)?.link) continue;
      const earlier = known.get(id)?.earlier ?? listChildren(codex.pid).map(({pid}) => pid);
      waiting.set(id, known.get(id) ?? {pid: codex.pid, command: request.body.command, earlier});
    }
    if (waiting.size > 0) timer ??= setInterval(poll, POLL_MS);
    else stop();
  }

  return {update, stop};
}

/**
 * Whether a process runs `command`: as a shell with the whole command, or as the last program, which replaces the
 * shell.
 */
export function runsCommand([program = '', ...args]: string[], command: string): boolean {
  const words = (text: string) => ` ${text.replace(/["']/g, '').trim().split(/\s+/).join(' ')}`;
  const isShell = args.at(-2)?.endsWith('c') === true && program.endsWith('sh');
  if (isShell) return args.at(-1) === command;
  // A script has its interpreter and its whole path in front.
  const forms = [[program, ...args], ...(args[0]?.includes('/') ? [args] : [])];
  return forms.some((form) => words(command).endsWith(words(form.join(' ').replace(/^\/\S*\//, ''))));
}
