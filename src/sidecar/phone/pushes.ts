import * as z from 'zod/mini';
import type {Alert} from '../../core/alert.ts';
import {whyQuiet} from '../../core/alerts/route.ts';
import type {Board} from '../../core/board.ts';
import type {Request} from '../../core/request.ts';
import {DAY_MS, MINUTE_MS} from '../../core/time.ts';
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
  /** The request that is left to the desk for now, and the timer that pushes it if it is ignored there. */
  atDesk?: {requestId: string; timer: NodeJS.Timeout};
}

function endDeskWait(open: Open): void {
  clearTimeout(open.atDesk?.timer);
  open.atDesk = undefined;
}

/** Keeps one notification on the phone for each open alert, true to the request that its session waits on. */
export function createPushes(line: Line, getBoard: () => Board) {
  const opens = new Map<string, Open>();

  function requestsOf({alert}: Open): Request[] {
    const session = getBoard().sessions.find(
      ({id, episode}) => id === alert.session?.id && episode === alert.session.episode,
    );
    return session?.requests ?? [];
  }

  function unansweredOf(open: Open): Request[] {
    return requestsOf(open).filter(({id, status}) => status !== 'sent' && !open.tappedIds.includes(id));
  }

  /** The request to show. One that only the terminal can answer must not hide one that the phone can. */
  function headOf(open: Open): Request | undefined {
    const unanswered = unansweredOf(open);
    const tappable = unanswered.filter((request) => takesTaps(request, getBoard().settings));
    const queue = tappable.length > 0 ? tappable : unanswered;
    return queue.find(({id}) => id === open.current?.requestId) ?? queue[0];
  }

  /** When this changes, the push is out of date. Empty when it says nothing of any one request. */
  function formOf(request: Request | undefined): string {
    const {settings} = getBoard();
    if (!request || (detailOf(settings) === 'terse' && !settings.phone.approvals)) return '';
    return `${request.id} ${detailOf(settings)} ${takesTaps(request, settings)}`;
  }

  function inherit(key: string): Open['current'] {
    const left = leftOnPhone.read(key);
    return left && {id: left.id, notification: createNotification(line, left.id, left.shown)};
  }

  function show(open: Open, request: Request | undefined): Promise<NtfyError | undefined> {
    const id = open.current?.id ?? randomName();
    const notification = open.current?.notification ?? createNotification(line, id);
    const form = formOf(request);
    open.current = {id, notification, requestId: form ? request?.id : undefined, form};
    endDeskWait(open);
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
    if (open) {
      open.current = undefined;
      endDeskWait(open);
    }
    attempt('phone', () => leftOnPhone.remove(key));
  }

  function follow(open: Open, wasIgnored = false): void {
    const shownId = open.current?.requestId;
    if (shownId && !unansweredOf(open).some(({id}) => id === shownId)) {
      close(open.alert.key, ENDED);
      open.tappedIds = [];
    }
    const request = headOf(open);
    if (!request || formOf(request) === open.current?.form) return;
    if (open.current || open.tappedIds.length > 0 || mayRing(wasIgnored)) void show(open, request);
    else leaveToDesk(open, request);
  }

  function mayRing(wasIgnored: boolean): boolean {
    const board = getBoard();
    if (whyQuiet({...board, nowMs: Date.now(), claimed: false, hasPhone: true})) return false;
    return wasIgnored || (board.presence ?? 'away') === 'away';
  }

  /** Whoever answered at the desk sees the next request there. To the policy it is the same need, already pushed. */
  function leaveToDesk(open: Open, {id: requestId}: Request): void {
    if (open.atDesk?.requestId === requestId) return;
    endDeskWait(open);
    const waitMs = Math.min(getBoard().settings.alerts.phoneAfterMinutes * MINUTE_MS, DAY_MS);
    const timer = setTimeout(() => {
      endDeskWait(open);
      follow(open, true);
    }, waitMs);
    open.atDesk = {requestId, timer};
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
      const request = headOf(open);
      // An agent may list a request until its command ends, long after the answer.
      const isAnswered = !request && requestsOf(open).length > 0;
      return isAnswered ? undefined : show(open, request);
    },

    withdraw(key: string): void {
      close(key, ENDED);
      opens.delete(key);
    },

    /** Brings every push up to date with the board. */
    update: () => opens.forEach((open) => follow(open)),

    /** Revokes every button and sends nothing more. Gives the alerts that were open. */
    stop(): Alert[] {
      line.outbox.stop();
      for (const open of opens.values()) {
        open.current?.notification.abandon();
        endDeskWait(open);
      }
      return [...opens.values()].map(({alert}) => alert);
    },
  };
}

/** Forgets what was pushed, for when that phone is no longer the one in use. */
export function forgetPushes(): void {
  for (const key of leftOnPhone.keys()) leftOnPhone.remove(key);
}
