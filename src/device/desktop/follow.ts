import {messageOf} from '../../core/errors.ts';
import {MINUTE_MS} from '../../core/time.ts';
import {log} from '../../store/log.ts';
import {
  applyDesktopEnv,
  DESKTOP_VARIABLES,
  type DesktopEnv,
  ownDesktopEnv,
  readDesktopReports,
  recordRecentDesktop,
  saveDesktopInUse,
} from '../../store/sidecar/env.ts';
import type {Session} from '../../core/session.ts';
import {createCachedRun} from '../../system/run.ts';
import {findLocalTerminal} from '../terminal/process.ts';
import {isOverSsh, listAttachedTerminals} from '../terminal/attached.ts';
import {fetchVariables} from '../../system/process/index.ts';
import {chooseDesktop} from './choose.ts';

/** How long a desktop is trusted to be there while nothing is reported and no alert is sent. */
const RECHECK_MS = MINUTE_MS;

/** Set only in the sidecar. Every other process uses the desktop that it was started on. */
let following: {startEnv: DesktopEnv; inUse?: DesktopEnv} | undefined;
let lastCheck = {reports: '', atMs: -Infinity};
let queue = Promise.resolve();

/** From now on, `refreshDesktop` moves this process to the desktop that `chooseDesktop` picks. */
export function followDesktop(): Promise<void> {
  following = {startEnv: ownDesktopEnv()};
  return refreshDesktop({force: true});
}

/** Chooses the desktop again if a report has changed, a minute has passed, or `force` is set. Never rejects. */
export function refreshDesktop({force = false} = {}): Promise<void> {
  queue = queue
    .then(() => refresh(force))
    .catch((error: unknown) => log('fault', `The desktop could not be checked: ${messageOf(error)}`));
  return queue;
}

async function refresh(force: boolean): Promise<void> {
  if (!following) return;
  const found = readDesktopReports(following.startEnv);
  const reports = JSON.stringify([found.latest, found.recent]);
  if (!force && reports === lastCheck.reports && performance.now() - lastCheck.atMs < RECHECK_MS) return;
  lastCheck = {reports, atMs: performance.now()};

  const {env, working} = await chooseDesktop({...found, inUse: following.inUse ?? found.inUse});
  applyDesktopEnv(env);
  if (!working) return;
  following.inUse = working;
  saveDesktopInUse(working);
}

/**
 * Call at a prompt. A pane keeps the variables of the login that opened it, which may have ended long ago, so this also
 * reports the desktop of the multiplexer's client that shows the pane.
 */
export async function followClient(session: Session): Promise<void> {
  const cachedRun = createCachedRun();
  const ref = findLocalTerminal(session);
  const terminals = ref ? await listAttachedTerminals(ref, cachedRun) : [];
  // Without TERM, its environment could not be read.
  const pid = terminals.find(
    (attached) => attached.showsPane && !isOverSsh(attached) && attached.terminal.env.TERM,
  )?.terminal.pid;
  if (pid && pid !== ref?.pid) recordRecentDesktop(await fetchVariables(pid, DESKTOP_VARIABLES, cachedRun));
  await refreshDesktop();
}
