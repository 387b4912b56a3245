import {concealRequest} from '../../../core/request.ts';
import {MINUTE_MS} from '../../../core/time.ts';
import {concealHookEvents} from '../../shared/event-records.ts';
import {loadModifiedAt, type ReadContext} from '../../../store/reader.ts';
import {type Cleanup, findTextToRemove} from '../../../store/stored-text.ts';
import {type HookEvents, sessionFiles} from './hook-events.ts';
import {requestFiles, type StoredRequest, readHookState} from '../requests/pending.ts';
import {concealResult, unseenResults} from './unseen-result.ts';
import {hasPassed} from '../../shared/session.ts';

/** A container's process cannot be checked from here, so its file stays for a while after its session has ended. */
const hasEnded = ({end, start}: HookEvents = {}) => !!end && end.atMs > (start?.atMs ?? 0);

/** A container whose hook has had no heartbeat for this long was most likely killed. */
const SILENT_HOOK_MS = MINUTE_MS;

/** Cleanups for the text in files that stay: under strict privacy, and once their session has ended. */
export function findTextCleanups({reader, settings, nowMs}: ReadContext): Cleanup[] {
  const mustConceal = (hookEvents: HookEvents | undefined) =>
    settings.privacy === 'strict' || hasEnded(hookEvents);

  function isAbandoned(stored: StoredRequest): boolean {
    if (readHookState(stored, reader, nowMs) !== 'silent') return false;
    const heartbeatAtMs = reader.read(requestFiles.fileOf(stored.request.id), loadModifiedAt) ?? 0;
    return hasPassed(heartbeatAtMs + SILENT_HOOK_MS, {reader, nowMs});
  }

  function concealStored(stored: StoredRequest): StoredRequest | undefined {
    const request = concealRequest(stored.request);
    if (mustConceal(sessionFiles.read(stored.session, reader))) return {...stored, request};
    if (!isAbandoned(stored)) return undefined;
    const whyNot = 'Its hook has stopped responding, so its text was removed. Only the terminal can answer.';
    return {...stored, holder: null, request: {...request, whyNot}};
  }

  return [
    ...findTextToRemove(sessionFiles, reader, (hookEvents) =>
      mustConceal(hookEvents) ? concealHookEvents(hookEvents) : undefined,
    ),
    ...findTextToRemove(requestFiles, reader, concealStored),
    ...findTextToRemove(unseenResults, reader, (result) =>
      settings.privacy === 'strict' ? concealResult(result) : undefined,
    ),
  ];
}
