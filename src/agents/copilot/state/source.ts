// @lazy-bundle source-copilot
import type {AgentSession} from '../../../core/session.ts';
import type {Source} from '../../agent.ts';
import {readRememberedConfigDirs, rememberConfigDir} from '../../shared/config-dirs.ts';
import {listConfigDirs} from '../files.ts';
import {trackRuns} from '../resume/runs.ts';
import {findOpenSessions, type OpenSession} from './open-sessions.ts';
import {toSession} from './session.ts';

/** Lists Copilot CLI's sessions from its own files. */
export const source: Source = (context) => {
  const found = listConfigDirs(context.reader).map((configDir) =>
    findOpenSessions(configDir, context.reader),
  );
  const rows = found
    .flatMap(({open}) => open)
    .flatMap((open) => {
      const session = toSession(open, context);
      return session && !wasLeft(open, session) ? {open, session} : [];
    });
  const {ended, cleanups} = trackRuns(rows, context);
  // The sidecar may have been started without this environment's COPILOT_HOME.
  for (const configDir of new Set(rows.map(({open}) => open.configDir))) {
    if (!readRememberedConfigDirs('copilot', context.reader).includes(configDir))
      cleanups.push(() => rememberConfigDir('copilot', configDir));
  }
  return {
    sessions: rows.map(({session}) => session),
    processes: new Map(rows.map(({open, session}) => [session.id, [open.owner.ref]])),
    ended,
    unattended: new Set(found.flatMap(({headless}) => headless)).size,
    notes: [],
    cleanups,
  };
};

/** After `/new` or `/fork`, the old session stays open behind the new one. It keeps its row while it works or has news. */
function wasLeft({leftAtMs}: OpenSession, {state, sinceMs}: AgentSession): boolean {
  if (leftAtMs === Infinity) return false;
  return state === 'idle' || ((state === 'done' || state === 'error') && sinceMs < leftAtMs);
}
