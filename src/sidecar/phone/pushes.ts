import * as z from 'zod/mini';
import type {Alert} from '../../core/alert.ts';
import type {Board} from '../../core/board.ts';
import type {Request} from '../../core/request.ts';
import {type Choice, composePush, detailOf, takesTaps} from '../../device/phone/compose.ts';
import type {NtfyError} from '../../device/phone/failure.ts';
import {randomName} from '../../device/phone/random.ts';
import {defineRecords} from '../../store/records.ts';
import {attempt} from '../faults.ts';
import {createNotification, type Line, type Notification} from './notification.ts';
import {decideTap} from './tap.ts';

const ENDED = 'These buttons no longer work: it was answered elsewhere, muted or ended.';

/** By alert key: its notification, so that the next sidecar can replace or clear it. Tokens are never stored. */
const leftOnPhone = defineRecords('phone', z.object({id: z.string(), shown: z.enum(['text', 'buttons'])}));

interface Open {
  alert: Alert;
  /** Missing between one request of the need and the next. */
  current?: {id: string; notification: Notification; requestId?: string; form?: string};
  /** The requests whose push a tap has ended. The board may list them for a moment longer. */
  tappedIds: string[];
}

/** Keeps one notification on the phone for each open alert, true to the request that its session waits on. */
export function createPushes(line: Line, getBoard: () => Board) {
  const opens = new Map<string, Open>();

  function requestsOf({alert, tappedIds}: Open): Request[] {
    const {sessions, settings} = getBoard();
    if (alert.level !== 'need' || (detailOf(settings) === 'terse' && !settings.phone.approvals)) return [];
    const session = sessions.find(
      ({id, episode}) => id === alert.session?.id && episode === alert.session.episode,
    );
    return (session?.requests ?? []).filter(({id, sent}) => !sent && !tappedIds.includes(id));
  }

  /** When this changes, the push is out of date. */
  function formOf(request: Request | undefined): string {
    const {settings} = getBoard();
    return request ? `${request.id} ${detailOf(settings)} ${takesTaps(request, settings)}` : '';
  }

  function inherit(key: string): Open['current'] {
    const left = leftOnPhone.read(key);
    return left && {id: left.id, notification: createNotification(line, left.id, left.shown)};
  }

  function show(open: Open, request: Request | undefined): Promise<NtfyError | undefined> {
    const id = open.current?.id ?? randomName();
    const notification = open.current?.notification ?? createNotification(line, id);
    open.current = {id, notification, requestId: request?.id, form: formOf(request)};
    const push = composePush(open.alert, request, getBoard());
    const shown = push.choices.length > 0 ? 'buttons' : 'text';
    attempt('phone', () => leftOnPhone.write(open.alert.key, {id, shown}));
    return notification.show(push, true, (choice: Choice, late) => {
      // After a late tap, the request is pushed again with new tokens.
      if (request && !late) open.tappedIds.push(request.id);
      close(open.alert.key, decideTap(getBoard(), open.alert, request, choice, late));
      follow(open);
    });
  }

  function close(key: string, outcome?: string): void {
    const open = opens.get(key);
    (open?.current ?? inherit(key))?.notification.close(outcome);
    if (open) open.current = undefined;
    attempt('phone', () => leftOnPhone.remove(key));
  }

  function follow(open: Open): void {
    const requests = requestsOf(open);
    const shownId = open.current?.requestId;
    const shown = requests.find(({id}) => id === shownId);
    if (shownId && !shown) {
      close(open.alert.key, ENDED);
      open.tappedIds = [];
    }
    // Whoever answered at the desk sees the next request there.
    const isAtDesk = (getBoard().presence ?? 'away') !== 'away' && open.tappedIds.length === 0;
    if (!open.current && isAtDesk) return;
    const request = shown ?? requests[0];
    if (request && formOf(request) !== open.current?.form) void show(open, request);
  }

  return {
    /** Gives the error of the first attempt, if that failed. */
    async send(alert: Alert): Promise<NtfyError | undefined> {
      if (alert.level === 'notice') {
        const push = composePush(alert, undefined, getBoard());
        return createNotification(line, randomName()).show(push, false, () => {});
      }
      const earlier = opens.get(alert.key);
      if (earlier?.alert.reminder === alert.reminder) return undefined;
      // Android replaces a notification in silence, so a reminder is a new one.
      if (earlier) close(alert.key);
      const open: Open = {alert, tappedIds: [], current: earlier ? undefined : inherit(alert.key)};
      opens.set(alert.key, open);
      return show(open, requestsOf(open)[0]);
    },

    withdraw(key: string): void {
      close(key, ENDED);
      opens.delete(key);
    },

    /** Brings every push up to date with the board. */
    update: () => opens.forEach(follow),

    /** Revokes every button and sends nothing more. Gives the alerts that were open. */
    stop(): Alert[] {
      line.outbox.stop();
      for (const {current} of opens.values()) current?.notification.abandon();
      return [...opens.values()].map(({alert}) => alert);
    },
  };
}

/** Forgets what was pushed, for when that phone is no longer the one in use. */
export function forgetPushes(): void {
  for (const key of leftOnPhone.keys()) leftOnPhone.remove(key);
}
