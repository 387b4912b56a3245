import {fetchTerminalEnv, findPortListener, processRef} from '../../../system/process/index.ts';
import {run} from '../../../system/run.ts';
import type {Mirror} from '../state/records.ts';
import {listTerminals} from '../state/terminals.ts';

/** `gone`: nothing listens there. `unknown`: something does, or might, that cannot be named. */
export type Finding = NonNullable<Mirror['terminal']> | 'gone' | 'unknown';

/** The terminal that listens on a loopback port. The port is looked up, never connected to. */
export async function findListener(port: number, threadId: string): Promise<Finding> {
  const pid = await findPortListener(port, () => listTerminals().map((each) => each.process.pid), run);
  if (typeof pid === 'number') return {process: processRef(pid), env: await fetchTerminalEnv(pid, run)};
  if (pid === 'unknown') return 'unknown';
  // A thread that is resumed while it still runs goes on naming its first terminal's port.
  const resumed = listTerminals().find(({args}) => args.includes('resume') && args.includes(threadId));
  return resumed ? {process: resumed.process, env: resumed.env} : 'gone';
}
