import type {Session} from '../../core/session.ts';
import {createCachedRun} from '../../system/cached-run.ts';
import {refreshDesktop} from './follow.ts';
import {findLocalTerminal} from '../terminal/process.ts';
import {isRemote, listAttachedTerminals} from '../terminal/attached.ts';
import {DESKTOP_VARIABLES, recordRecentDesktop} from '../../store/sidecar/env.ts';
import {fetchVariables} from '../../system/process/index.ts';

/**
 * Call at a prompt. A pane keeps the variables of the login that opened it, which may have ended long ago, so this also
 * reports the desktop of the multiplexer's client that shows the pane.
 */
export async function followClient(session: Session): Promise<void> {
  const ask = createCachedRun();
  const spot = findLocalTerminal(session);
  const views = spot ? await listAttachedTerminals(spot, ask) : [];
  // Without TERM, its environment could not be read.
  const pid = views.find((view) => view.showsIt && !isRemote(view) && view.seat.env.TERM)?.seat.pid;
  if (pid && pid !== spot?.pid) recordRecentDesktop(await fetchVariables(pid, DESKTOP_VARIABLES, ask));
  await refreshDesktop();
}
