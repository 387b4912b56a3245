import type {Alert} from '../../core/alert.ts';
import type {Session} from '../../core/session.ts';
import {createCachedRun} from '../../system/cached-run.ts';
import {alertLine} from './notifications.ts';
import {listAllTerminals, findLocalTerminal} from './process.ts';
import {terminalOf} from './terminals.ts';
import {showTmuxMessage} from './tmux/message.ts';
import {lastTypedMs, writeToTty} from './tty.ts';
import {type AttachedTerminal, listAttachedTerminals} from './attached.ts';

const BELL = '\u0007';

/** The terminals to tell: those attached to the alert's session, or failing that the one that was used last. */
export async function outletsFor({session}: Alert, sessions: Session[]): Promise<AttachedTerminal[]> {
  const ask = createCachedRun();
  const hasTty = ({seat}: AttachedTerminal) => seat.tty !== null;
  const spot = session && findLocalTerminal(session);
  const own = spot ? (await listAttachedTerminals(spot, ask)).filter(hasTty) : [];
  if (own.length > 0) return own;
  const others = await Promise.all(
    listAllTerminals(sessions).map((other) => listAttachedTerminals(other, ask)),
  );
  return others
    .flat()
    .filter(hasTty)
    .sort((a, b) => lastUsedMs(b) - lastUsedMs(a))
    .slice(0, 1);
}

/** When the user last pressed a key in that terminal; 0 when that is not known. */
export function lastUsedMs({client, seat}: AttachedTerminal): number {
  return client?.activeAtMs ?? lastTypedMs(seat.tty) ?? 0;
}

/** Tells a terminal in words where it can show them, and by its bell otherwise. Gives the names of what got through. */
export async function notifyTerminal(view: AttachedTerminal, alert: Alert): Promise<string[]> {
  const delivered: string[] = [];
  // Straight to the client's tty: tmux passes such sequences on only if configured to, and only from visible panes.
  const sequence = terminalOf(view.seat)?.notification?.(alert);
  if (sequence !== undefined && write(view, sequence)) delivered.push('terminal notification');
  if (view.client && (await showTmuxMessage(view.client, alertLine(alert)))) delivered.push('tmux message');
  return delivered.length > 0 ? delivered : ringBell(view);
}

/** Gives the bell's name, or nothing when the terminal is gone. */
export function ringBell(view: AttachedTerminal): string[] {
  return write(view, BELL) ? ['terminal bell'] : [];
}

function write({seat, client}: AttachedTerminal, text: string): boolean {
  const tty = client?.tty === seat.tty ? client.outlet : seat.tty;
  return tty !== null && writeToTty(tty, text);
}
