import {concealHookEvents} from '../../shared/event-records.ts';
import {type Cleanup, findTextToRemove} from '../../../store/stored-text.ts';
import type {ReadContext} from '../../../store/reader.ts';
import {concealEntry, requestFiles, eventFiles, snapshotFiles} from './records.ts';

/** Cleanups for the text in files that stay: under strict privacy, and once the connection to the daemon is gone. */
export function findTextCleanups({reader, settings}: ReadContext): Cleanup[] {
  const isStrict = settings.privacy === 'strict';
  return [
    ...findTextToRemove(eventFiles, reader, (events) => (isStrict ? concealHookEvents(events) : undefined)),
    ...findTextToRemove(requestFiles, reader, (pending) => (isStrict ? concealEntry(pending) : undefined)),
    ...findTextToRemove(snapshotFiles, reader, (snapshot) => {
      if (!snapshot.link || reader.liveness(snapshot.link) === 'dead') return {...snapshot, requests: []};
      return isStrict ? {...snapshot, requests: snapshot.requests.map(concealEntry)} : undefined;
    }),
  ];
}
