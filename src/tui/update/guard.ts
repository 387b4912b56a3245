import type {Request} from '../../core/request.ts';
import type {Session} from '../../core/session.ts';
import {SECOND_MS} from '../../core/time.ts';
import {type Key, type Model, selectedRequest, selectedSession} from '../model.ts';
import {sightOf} from '../view/frame.ts';
import {fingerprintOf, whyNot} from '../view/request.ts';
import {type Handler, refuse, type Step} from './step.ts';

/** How long a request must have been on screen before a key answers it. */
export const SETTLE_MS = 400;

/** Terminals report no key release. A held key first repeats after up to 660 ms under common settings. */
const REPEAT_MS = 800;

/** How long a hand may still be on its way to a key for a request that has since gone. */
const REPLACED_MS = 5 * SECOND_MS;

const AMONG_OTHERS = 'That key came with others, as pasted text does. Press it alone.';

/** Starts the wait anew whenever the screen shows anything of a request that it did not show before. */
export function trackSight(model: Model): Model {
  const [before, sight] = [model.sight, sightOf(model)];
  const isNothingNew = sight?.subject === before?.subject && (!sight?.whole || before?.whole);
  return isNothingNew
    ? {...model, sight}
    : {...model, sight, sightSerial: model.sightSerial + 1, settled: false};
}

/** Notes when a request that could be answered left the screen by no act of the user's. */
export function trackLoss(model: Model, before: Model): Model {
  const [was, is] = [selectedRequest(before), selectedRequest(model)];
  const wasOpen = before.sight && was?.status === 'open' && was.id !== model.answeredId;
  if (model.board === before.board || !wasOpen) return model;
  return is && is.status !== 'sent' && fingerprintOf(is) === fingerprintOf(was)
    ? model
    : {...model, lostAtMs: model.nowMs};
}

/** Why this key press must decide nothing, or undefined when a person meant it for the request on screen. */
export function whyAccidental(model: Model, key: Key): string | undefined {
  const {lastKey, sight, settled, lostAtMs, nowMs} = model;
  const sinceLastMs = key.atMs - (lastKey?.atMs ?? -Infinity);
  if (key.burst) return AMONG_OTHERS;
  if (lastKey?.name === key.name && sinceLastMs < REPEAT_MS)
    return 'That key may be held down. Let go, wait a second and press it again.';
  // The end of a long paste, or a word that was meant for another window.
  if (key.text !== '' && (lastKey?.burst || lastKey?.text) && sinceLastMs < SETTLE_MS) return AMONG_OTHERS;
  if (!sight) return 'The request is not on screen.';
  if (nowMs - lostAtMs < REPLACED_MS)
    return 'That request closed, and this one has only just appeared. Read it, then press the key again.';
  return settled ? undefined : 'This has only just appeared. Read it, then press the key again.';
}

/** A handler for the selected request, which runs only while that can be answered. */
export function onRequest(
  handle: (model: Model, key: Key, request: Request, session: Session) => Step,
): Handler {
  return (model, key) => {
    const [session, request] = [selectedSession(model), selectedRequest(model)];
    if (!session || !request) {
      const isAsking = session?.state === 'approval' || session?.state === 'question';
      if (isAsking) return refuse(model, 'Only its terminal shows this request. Press ⏎ to jump there.');
      return refuse(model, 'Nothing waits here. If a request did, it was answered elsewhere.');
    }
    if (request.status === 'sent') return refuse(model, 'Another answer came first.');
    return request.status === 'open' ? handle(model, key, request, session) : refuse(model, whyNot(request));
  };
}
