// Tells, without starting tmux, that nobody can have gone to a pane. Only Linux has what this reads.
import {bestEffort} from '../../../core/errors.ts';
import {SECOND_MS} from '../../../core/time.ts';
import {listDescriptors} from '../../../system/process/index.ts';
import type {Run} from '../../../system/run.ts';
import {findPaneOnce} from '../attached.ts';
import {inspectTerminal, type TerminalRef} from '../process.ts';
import {lastInputMs} from '../tty.ts';
import {listClients} from './tmux.ts';

/** Linux updates a terminal's time of last input at most this often. */
const INPUT_TIME_STEP_MS = 8 * SECOND_MS;

/**
 * If each of these processes is in a tmux pane that no client shows, gives a function that says whether that must
 * still be so: no client has had any input, and none has attached. Otherwise it gives undefined.
 */
export async function watchHiddenPanes(
  refs: TerminalRef[],
  cachedRun: Run,
): Promise<(() => boolean) | undefined> {
  const ttys = new Set<string>();
  const serverPids = new Set<number>();
  for (const ref of refs) {
    const pane = await findPaneOnce(await inspectTerminal(ref, cachedRun), cachedRun);
    if (!pane) return undefined;
    serverPids.add(pane.serverPid);
    for (const client of await listClients(pane.socket, cachedRun)) {
      if (client.pane === pane.id || Date.now() - lastInputMs(client.tty) <= INPUT_TIME_STEP_MS)
        return undefined;
      ttys.add(client.tty);
    }
  }
  // A server has files open for each of its clients.
  const read = () =>
    bestEffort(() => [[...ttys].map(lastInputMs), [...serverPids].map(listDescriptors)].join());
  const before = read();
  return before === undefined ? undefined : () => read() === before;
}
