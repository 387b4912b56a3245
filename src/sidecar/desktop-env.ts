import type {Session} from '../core/session.ts';
import {askOnce} from '../device/ask.ts';
import {localSpot} from '../device/terminal/seat.ts';
import {isRemote, viewsOf} from '../device/terminal/views.ts';
import {adoptDesktopEnv, DESKTOP_VARIABLES} from '../store/sidecar-env.ts';
import {askEnviron} from '../system/ask-environ.ts';
import {livenessOf, type ProcessRef, processRef} from '../system/process.ts';

/** A shell may well have set the other two for itself. */
const LOGIN_VARIABLES = DESKTOP_VARIABLES.filter((name) => name !== 'PATH' && name !== 'SSH_AUTH_SOCK');

/** The multiplexer's client that showed the latest prompt. */
let client: {process: ProcessRef; env: Record<string, string | undefined>} | undefined;

/** Makes the user's latest desktop this process's own. */
export function refreshDesktopEnv(): void {
  adoptDesktopEnv();
  if (!client || livenessOf(client.process) !== 'alive') return;
  for (const [name, value] of Object.entries(client.env)) {
    if (value) process.env[name] = value;
    else delete process.env[name];
  }
}

/** Call at a prompt. A pane keeps the variables of the login that opened it, so its client's are believed instead. */
export async function followClient(session: Session): Promise<void> {
  const ask = askOnce();
  const spot = localSpot(session);
  const views = spot ? await viewsOf(spot, ask) : [];
  // Without TERM, its environment could not be read.
  const pid = views.find((view) => view.showsIt && !isRemote(view) && view.seat.env.TERM)?.seat.pid;
  const isClient = pid && pid !== spot?.pid;
  client = isClient
    ? {process: processRef(pid), env: await askEnviron(pid, LOGIN_VARIABLES, ask)}
    : undefined;
  refreshDesktopEnv();
}
