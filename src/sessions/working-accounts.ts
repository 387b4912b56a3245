// @bundle working-accounts
import {isLocal} from '../core/session.ts';
import {readBoard} from './board.ts';

/** The config folders of the sessions that are working on this machine. */
export function findWorkingConfigDirs(): Set<string | null> {
  const working = readBoard({statesOnly: true}).sessions.filter(
    (session) => isLocal(session) && session.state === 'working',
  );
  return new Set(working.map(({configDir}) => configDir));
}
