import {concealRequest} from '../../core/request.ts';
import {concealFacts} from '../../store/facts.ts';
import {type Cleanup, findTextToRemove} from '../../store/stored-text.ts';
import type {Look} from '../agent.ts';
import {type Facts, sessionFiles} from './facts.ts';
import {requestFiles} from './requests.ts';

/** A container's process cannot be checked from here, so its file stays for a while after its session has ended. */
const hasEnded = ({end, start}: Facts = {}) => !!end && end.atMs > (start?.atMs ?? 0);

/** Cleanups for the text in files that stay: under strict privacy, and once their session has ended. */
export function findTextCleanups({reader, settings}: Look): Cleanup[] {
  const mustConceal = (facts: Facts | undefined) => settings.privacy === 'strict' || hasEnded(facts);
  return [
    ...findTextToRemove(sessionFiles, reader, (facts) =>
      mustConceal(facts) ? concealFacts(facts) : undefined,
    ),
    ...findTextToRemove(requestFiles, reader, (stored) =>
      mustConceal(sessionFiles.read(stored.session, reader))
        ? {...stored, request: concealRequest(stored.request)}
        : undefined,
    ),
  ];
}
