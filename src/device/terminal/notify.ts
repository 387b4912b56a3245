import type {Alert} from '../../core/alert.ts';
import type {Session} from '../../core/session.ts';
import {createCachedRun} from '../../system/run.ts';
import {alertLine} from './apps/notifications.ts';
import {listAllTerminals, findLocalTerminal} from './process.ts';
import {findTerminalApp} from './apps/registry.ts';
import {showTmuxMessage} from './tmux/message.ts';
import {lastInputMs, writeToTty} from './tty.ts';
import {type AttachedTerminal, listAttachedTerminals} from './attached.ts';
import {isTrusted} from '../../store/trust.ts';
import {METHODS} from '../methods.ts';

const BELL = '\u0007';

/** The terminals to tell: those attached to the alert's session, or failing that the one that was used last. */
export async function findAlertTerminals({session}: Alert, sessions: Session[]): Promise<AttachedTerminal[]> {
  const cachedRun = createCachedRun();
  const hasTty = ({terminal}: AttachedTerminal) => terminal.tty !== null;
  const ref = session && findLocalTerminal(session);
  const own = ref ? (await listAttachedTerminals(ref, cachedRun)).filter(hasTty) : [];
  if (own.length > 0) return own;
  const lists = listAllTerminals(sessions).map((other) => listAttachedTerminals(other, cachedRun));
  const others = (await Promise.all(lists)).flat().filter(hasTty);
  return others.sort((a, b) => lastUsedMs(b) - lastUsedMs(a)).slice(0, 1);
}

/** When the user last pressed a key in that terminal, to within some seconds; 0 when that is not known. */
export function lastUsedMs({client, terminal: {tty}}: AttachedTerminal): number {
  return client?.activeAtMs ?? lastInputMs(tty);
}

/**
 * Tells a terminal in words where it can show them, and by its bell otherwise. Gives the names of what got through.
 * A distrusted method is still used, since the user's answer may have been a mistake, but it does not count.
 */
export async function notifyTerminal(attached: AttachedTerminal, alert: Alert): Promise<string[]> {
  const delivered: string[] = [];
  if (writeNotification(attached, alert)) delivered.push('terminal notification');
  if (
    attached.client &&
    (await showTmuxMessage(attached.client, alertLine(alert))) &&
    isTrusted(METHODS.tmuxMessage)
  )
    delivered.push('tmux message');
  return delivered.length > 0 ? delivered : ringBell(attached);
}

/** Asks the terminal to show a notification. False when it has none, is gone or is distrusted. */
export function writeNotification(attached: AttachedTerminal, alert: Alert): boolean {
  // Straight to the client's tty: tmux passes such sequences on only if configured to, and only from visible panes.
  const app = findTerminalApp(attached.terminal);
  const sequence = app?.notification?.(alert);
  return sequence !== undefined && write(attached, sequence) && isTrusted(METHODS.notification(app));
}

/** Gives the bell's name, or nothing when the terminal is gone. */
export function ringBell(attached: AttachedTerminal): string[] {
  return write(attached, BELL) ? ['terminal bell'] : [];
}

function write({terminal, client}: AttachedTerminal, text: string): boolean {
  const tty = client?.tty === terminal.tty ? client.alertTty : terminal.tty;
  return tty !== null && writeToTty(tty, text);
}
