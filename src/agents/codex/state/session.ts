import {AGENT_SESSION_DEFAULTS, type AgentSession, UNPROMPTED_TURN} from '../../../core/session.ts';
import {plural} from '../../../core/text.ts';
import type {ReadContext} from '../../../store/reader.ts';
import {type DerivedState, toSessionEvents} from '../../shared/session.ts';
import {type ThreadNeed, findNeeds, findPlanNeed, partitionRequests} from '../requests/needs.ts';
import {describeControl} from './control.ts';
import {locate} from './location.ts';
import {readHeader} from '../rollout/file.ts';
import {readRollout} from '../rollout/rollout.ts';
import type {ThreadTree, Thread} from './threads.ts';
import {deriveState, findLatestTurn} from './turn.ts';

/** Combines one thread's hook events, rollout and snapshot. */
export function inspectThread(thread: Thread, context: ReadContext) {
  const statesOnly = context.statesOnly && thread.requests.length === 0;
  const rollout = readRollout(thread.rollout, context.reader, statesOnly);
  const turn = findLatestTurn(thread, rollout);
  const requests = partitionRequests(thread, turn, rollout);
  const progress = deriveState(thread, turn, context);
  const plan = progress.state === 'done' ? findPlanNeed(thread, turn) : [];
  return {
    rollout,
    turn,
    requests,
    progress,
    needs: [...findNeeds(thread, turn, requests.open, context), ...plan],
  };
}

export interface SessionRow {
  tree: ThreadTree;
  session: AgentSession;
  /** Neither the thread nor a subagent is running a turn. A question or a plan may remain from the last turn. */
  isResting: boolean;
  /** The ids of the stored requests that have closed. */
  closedIds: string[];
}

export function toRow(tree: ThreadTree, context: ReadContext): SessionRow {
  const {id, configDir, events, snapshot} = tree;
  const {compactStart, compactEnd, riskyCommand} = events;
  const own = inspectThread(tree, context);
  const commandFailed = own.rollout.failedCommand;
  const subagents = tree.subagents.map((thread) => inspectThread(thread, context));
  const needs = [own, ...subagents].flatMap((thread) => thread.needs).toSorted(compareNeeds);
  const busy = subagents.filter(({progress}) => progress.state === 'working').length;
  // A subagent that died with the daemon has not finished the work that the row waited for.
  const lost = subagents.find(
    ({turn}) => tree.isOrphaned && own.progress.state === 'done' && turn && !turn.end,
  );
  const cwd = snapshot?.cwd ?? events.origin?.cwd ?? readHeader(tree.rollout, context.reader)?.cwd;
  const session: AgentSession = {
    ...AGENT_SESSION_DEFAULTS,
    ...combineStates((lost ?? own).progress, needs[0], busy),
    ...locate(tree, cwd, context),
    ...describeControl(tree, own.turn, context),
    id: `codex-${id}`,
    agent: 'codex',
    model: own.rollout.model ?? events.origin?.model ?? snapshot?.model ?? null,
    permissionMode: own.rollout.isInPlanMode ? 'plan' : (own.rollout.permissionMode ?? null),
    configDir,
    conversationId: id,
    promptedAtMs: events.prompt?.atMs ?? own.rollout.promptedAtMs ?? null,
    context: own.rollout.context ?? null,
    requests: needs.flatMap(({request}) => request ?? []),
    events: toSessionEvents({compactStart, compactEnd, riskyCommand, commandFailed}),
  };
  const runs = ['working', 'compacting'].includes(own.progress.state) || busy > 0;
  const isResting =
    !runs && needs.every(({state, request}) => state === 'question' || request?.kind === 'plan');
  const closedIds = [own, ...subagents].flatMap(({requests}) => requests.closedIds);
  return {tree, session, isResting, closedIds};
}

/** An approval stops the turn, so it comes before an older question that may not. */
function compareNeeds(a: ThreadNeed, b: ThreadNeed): number {
  return Number(a.state === 'question') - Number(b.state === 'question') || a.sinceMs - b.sinceMs;
}

function combineStates(
  progress: DerivedState,
  need: ThreadNeed | undefined,
  busySubagents: number,
): DerivedState {
  if (need) {
    const {request, ...derived} = need;
    const tool = request?.kind === 'permission' ? request.tool : null;
    return {...derived, detail: request?.summary ?? '', tool};
  }
  // A subagent goes on after Esc too.
  if (!['done', 'idle'].includes(progress.state) || busySubagents === 0) return progress;
  const turn = progress.turn ?? UNPROMPTED_TURN;
  const waitingFor = plural(busySubagents, 'subagent');
  return {...progress, state: 'background', episode: `background-${progress.episode}`, waitingFor, turn};
}
