import {concealRequest, type AgentRequest} from '../../../core/request.ts';
import {concealHookEvents} from '../../shared/event-records.ts';
import {type Cleanup, findTextToRemove} from '../../../store/stored-text.ts';
import type {ReadContext} from '../../../store/reader.ts';
import {askFiles, factFiles, mirrorFiles} from './records.ts';

const conceal = <T extends {request: AgentRequest}>(stored: T): T => ({
  ...stored,
  request: concealRequest(stored.request),
});

/** Cleanups for the text in files that stay: under strict privacy, and once the connection to the daemon is gone. */
export function findTextCleanups({reader, settings}: ReadContext): Cleanup[] {
  const isStrict = settings.privacy === 'strict';
  return [
    ...findTextToRemove(factFiles, reader, (facts) => (isStrict ? concealHookEvents(facts) : undefined)),
    ...findTextToRemove(askFiles, reader, (ask) => (isStrict ? conceal(ask) : undefined)),
    ...findTextToRemove(mirrorFiles, reader, (mirror) => {
      if (!mirror.link || reader.liveness(mirror.link) === 'dead') return {...mirror, requests: []};
      return isStrict ? {...mirror, requests: mirror.requests.map(conceal)} : undefined;
    }),
  ];
}
