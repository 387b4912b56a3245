import {concealRequest, type Request} from '../../../core/request.ts';
import {concealFacts} from '../../shared/event-records.ts';
import {type Cleanup, findTextToRemove} from '../../../store/stored-text.ts';
import type {Look} from '../../agent.ts';
import {askFiles, factFiles, mirrorFiles} from './records.ts';

const conceal = <T extends {request: Request}>(stored: T): T => ({
  ...stored,
  request: concealRequest(stored.request),
});

/** Cleanups for the text in files that stay: under strict privacy, and once the connection to the daemon is gone. */
export function findTextCleanups({reader, settings}: Look): Cleanup[] {
  const isStrict = settings.privacy === 'strict';
  return [
    ...findTextToRemove(factFiles, reader, (facts) => (isStrict ? concealFacts(facts) : undefined)),
    ...findTextToRemove(askFiles, reader, (ask) => (isStrict ? conceal(ask) : undefined)),
    ...findTextToRemove(mirrorFiles, reader, (mirror) => {
      if (!mirror.link || reader.liveness(mirror.link) === 'dead') return {...mirror, requests: []};
      return isStrict ? {...mirror, requests: mirror.requests.map(conceal)} : undefined;
    }),
  ];
}
