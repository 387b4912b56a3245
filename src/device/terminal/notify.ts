import type {Alert} from '../../core/alert.ts';
import type {Session} from '../../core/session.ts';
import {askOnce} from '../ask.ts';
import {alertLine} from './notifications.ts';
import {allSpots, localSpot} from './seat.ts';
import {terminalOf} from './terminals.ts';
import {tmux, tmuxText} from './tmux.ts';
import {lastTypedMs, writeToTty} from './tty.ts';
import {type View, viewsOf} from './views.ts';

const BELL = '\u0007';
const MESSAGE_MS = 4000;

/** The terminals to tell: those attached to the alert's session, or failing that the one that was used last. */
export async function outletsFor({session}: Alert, sessions: Session[]): Promise<View[]> {
  const ask = askOnce();
  const hasTty = ({seat}: View) => seat.tty !== null;
  const spot = session && localSpot(session);
  const own = spot ? (await viewsOf(spot, ask)).filter(hasTty) : [];
  if (own.length > 0) return own;
  const others = await Promise.all(allSpots(sessions).map((other) => viewsOf(other, ask)));
  return others
    .flat()
    .filter(hasTty)
    .sort((a, b) => lastUsedMs(b) - lastUsedMs(a))
    .slice(0, 1);
}

/** When the user last pressed a key in that terminal; 0 when that is not known. */
export function lastUsedMs({client, seat}: View): number {
  return client?.activeAtMs ?? lastTypedMs(seat.tty) ?? 0;
}

/** Tells a terminal in words where it has a way, and by its bell otherwise. False when nothing got through. */
export async function notifyTerminal(view: View, alert: Alert): Promise<boolean> {
  // Straight to the client's tty: tmux passes such sequences on only if configured to, and only from visible panes.
  const sequence = terminalOf(view.seat)?.notification?.(alert);
  const notified = sequence !== undefined && write(view, sequence);
  const displayed = await displayMessage(view, alertLine(alert));
  return notified || displayed || ringBell(view);
}

/** False when the terminal is gone. */
export function ringBell(view: View): boolean {
  return write(view, BELL);
}

function write({seat, client}: View, text: string): boolean {
  const tty = client?.tty === seat.tty ? client.outlet : seat.tty;
  return tty !== null && writeToTty(tty, text);
}

async function displayMessage({client}: View, text: string): Promise<boolean> {
  if (!client) return false;
  // A message goes through strftime too, and drawing it halves a run of # once more, unless a bracket follows.
  const message = tmuxText(text.replace(/##+(?![#[])/g, '$&$&')).replaceAll('%', '%%');
  return (await tmux(client.socket, ['display-message', '-c', client.tty, '-d', String(MESSAGE_MS), message]))
    .ok;
}
