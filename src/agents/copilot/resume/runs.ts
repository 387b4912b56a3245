// Copilot's files do not say for long which process had a session open, so each run is stored while it lasts.
import fs from 'node:fs';
import * as z from 'zod/mini';
import type {EndedRun, RunDetails} from '../../../core/closed-session.ts';
import type {AgentSession} from '../../../core/session.ts';
import type {ReadContext} from '../../../store/reader.ts';
import {defineRecords} from '../../../store/records.ts';
import type {Cleanup} from '../../../store/stored-text.ts';
import {processRefSchema} from '../../../system/process/index.ts';
import {pickFlags} from '../../shared/launch-flags.ts';
import {eventsFile, readWorkspace, sessionFolder} from '../files.ts';
import {readActivity} from '../state/events.ts';
import {type OpenSession, readEntries} from '../state/open-sessions.ts';
import {inspectSession} from '../state/session.ts';
import {REPEATED_FLAGS} from './resumer.ts';

const runSchema = z.lazy(() =>
  z.object({
    process: processRefSchema,
    configDir: z.string(),
    openedAtMs: z.number(),
    flags: z.array(z.string()),
  }),
);
type Run = z.infer<typeof runSchema>;

/** By session id. */
const runs = defineRecords('live/copilot', runSchema);

/** The runs that have ended, and the writes that keep the stored runs current. */
export function trackRuns(rows: {open: OpenSession; session: AgentSession}[], context: ReadContext) {
  const stored = runs.readAll(context.reader);
  const ended: EndedRun[] = [];
  const cleanups: Cleanup[] = [];
  for (const {open, session} of rows) {
    const {id, configDir, openedAtMs, owner} = open;
    const known = stored.get(id);
    stored.delete(id);
    if (known?.process.pid === owner.ref.pid && known.process.start === owner.ref.start) continue;
    const flags = pickFlags(owner.args, REPEATED_FLAGS, session.cwd);
    cleanups.push(() => runs.write(id, {process: owner.ref, configDir, openedAtMs, flags}));
  }
  for (const [id, run] of stored) {
    const liveness = context.reader.liveness(run.process);
    if (liveness === 'dead') ended.push(toEndedRun(id, run, context));
    // A closing terminal gives up its session before the process ends, so the run stays until a later row replaces it.
    const isReplaced = rows.some(({session}) => session.pid === run.process.pid);
    if (liveness === 'dead' || (liveness === 'alive' && isReplaced)) cleanups.push(() => runs.remove(id));
  }
  return {ended, cleanups};
}

function toEndedRun(id: string, run: Run, context: ReadContext): EndedRun {
  const {configDir, openedAtMs, process: ref} = run;
  const entry = readEntries(configDir, context.reader).get(id);
  const hasLock = context.reader.list(sessionFolder(configDir, id)).includes(`inuse.${ref.pid}.lock`);
  return {
    agent: 'copilot',
    conversationId: id,
    runAtMs: openedAtMs,
    aliveAtMs: entry?.refreshedAtMs ?? openedAtMs,
    ending: entry || hasLock ? 'abrupt' : 'exit',
    describe: () => describeRun(id, run, context),
  };
}

function describeRun(
  id: string,
  {configDir, openedAtMs, flags}: Run,
  context: ReadContext,
): RunDetails | undefined {
  const workspace = readWorkspace(configDir, id, context.reader);
  if (!workspace || !fs.existsSync(eventsFile(configDir, id))) return undefined;
  const {cwd, title} = workspace;
  const activity = readActivity(eventsFile(configDir, id), context.reader);
  const open = {id, configDir, openedAtMs, isLocked: true, entry: undefined, leftAtMs: Infinity};
  const {state} = inspectSession(open, activity, cwd, context).derived;
  return {agent: 'copilot', conversationId: id, configDir, cwd, title, state, flags};
}
