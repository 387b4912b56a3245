import type {AgentRequest} from '../../../core/request.ts';
import {AGENT_SESSION_DEFAULTS, type AgentSession, UNPROMPTED_TURN} from '../../../core/session.ts';
import {createLocation} from '../../../core/terminal-location.ts';
import {cleanLine, digest} from '../../../core/text.ts';
import {isInFuture, SECOND_MS} from '../../../core/time.ts';
import type {ReadContext} from '../../../store/reader.ts';
import {createRequest, detectRiskyCommand} from '../../shared/payload.ts';
import {type DerivedState, hasPassed, REQUEST_DELAY_MS, toSessionEvents} from '../../shared/session.ts';
import {eventsFile, readWorkspace} from '../files.ts';
import {describeRequest} from '../requests/describe.ts';
import {type Activity, readActivity, type Turn} from './events.ts';
import type {OpenSession} from './open-sessions.ts';

/** How long after a final reply Copilot may go on by itself, as with a queued prompt or in autopilot. */
const CONTINUE_MS = SECOND_MS;
const EVIDENCE = "Copilot's events file";

type SessionFacts = Omit<OpenSession, 'owner'>;

export function toSession(open: OpenSession, context: ReadContext): AgentSession | undefined {
  const {id, configDir, owner, leftAtMs} = open;
  const workspace = readWorkspace(configDir, id, context.reader);
  if (!workspace) return undefined;
  const activity = readActivity(eventsFile(configDir, id), context.reader);
  const {derived, requests} = inspectSession(open, activity, workspace.cwd, context);
  const place =
    leftAtMs === Infinity ? 'in its terminal' : 'in its terminal, where /resume switches to this session';
  return {
    ...AGENT_SESSION_DEFAULTS,
    ...workspace,
    ...derived,
    id: `copilot-${id}`,
    agent: 'copilot',
    model: cleanLine(activity?.model ?? '') || null,
    permissionMode: ['plan', 'autopilot'].find((mode) => mode === activity?.mode) ?? null,
    pid: owner.ref.pid,
    configDir,
    conversationId: id,
    promptedAtMs: activity?.promptedAtMs ?? null,
    context: activity?.context ?? null,
    requests: requests.map((request) => ({
      ...request,
      whyNot: request.whyNot ?? `Copilot CLI takes answers only ${place}.`,
    })),
    whyNoReply: `Copilot CLI takes prompts only ${place}.`,
    whyNoStop: `Copilot CLI can be stopped only ${place}.`,
    events: activity ? listEvents(activity, open.openedAtMs, context) : [],
    location: {
      ...createLocation(owner.terminal, owner.ref.pid),
      ...(leftAtMs !== Infinity && {isBehind: true}),
    },
  };
}

export function inspectSession(
  open: SessionFacts,
  activity: Activity | undefined,
  cwd: string,
  context: ReadContext,
) {
  const {openedAtMs, isLocked} = open;
  const idle = createState('idle', openedAtMs, String(openedAtMs), 'no turn since it was opened');
  // Once the clock is set back, even new events are dated before the opening.
  const isBeforeOpening = (atMs: number) => atMs < openedAtMs && !isInFuture(openedAtMs, context.nowMs);
  // Until a resumed session writes again, its file ends with whatever its last process left open.
  if (!activity || !isLocked || isBeforeOpening(activity.lastAtMs)) return {derived: idle, requests: []};
  const {turn, compaction, need} = activity;
  const requests = listRequests(activity, cwd, context);
  const [first] = requests;
  // A fork's file begins with a copy of its parent's turns.
  const isOwnTurn = turn && !(turn.end && isBeforeOpening(turn.end.atMs));
  let derived = isOwnTurn ? deriveFromTurn(turn, open, context) : idle;
  if (first && need) {
    const state = first.kind === 'question' ? 'question' : 'approval';
    const tool = first.kind === 'permission' ? first.tool : null;
    derived = {
      ...createState(state, need.atMs, need.id),
      episode: `need-${digest(need.id)}`,
      detail: first.summary,
      tool,
    };
  } else if (compaction && (compaction.hidesResult || derived.state === 'working')) {
    derived = createState('compacting', compaction.atMs, compaction.id);
  }
  return {derived, requests};
}

function createState(
  state: DerivedState['state'],
  sinceMs: number,
  id: string,
  evidence = EVIDENCE,
): DerivedState {
  return {state, sinceMs, episode: `${state}-${digest(id)}`, evidence};
}

const hasWaited = (atMs: number, waitMs: number, context: ReadContext) =>
  isInFuture(atMs, context.nowMs) || hasPassed(atMs + waitMs, context);

function deriveFromTurn(turn: Turn, {entry}: SessionFacts, context: ReadContext): DerivedState {
  const {end, pausedAtMs, startedAtMs} = turn;
  const call = [...turn.calls.values()].at(-1);
  const working = {
    ...createState('working', startedAtMs, turn.id),
    detail: call?.summary ?? turn.prompt,
    tool: call?.tool ?? null,
  };
  if (!end) {
    // Leaving plan mode without running the plan ends a turn with no last reply.
    const hasStopped = pausedAtMs && entry && !entry.isWorking && entry.refreshedAtMs >= pausedAtMs;
    return hasStopped ? createState('idle', pausedAtMs, turn.id) : working;
  }
  const ended = {...createState(end.state, end.atMs, end.id), detail: end.text, limited: !!end.limited};
  // A subagent goes on after Esc too.
  if (end.state === 'idle' && entry?.isWorking && turn.runningSubagents.size > 0) {
    const waitingFor = cleanLine([...turn.runningSubagents.values()].join(', '));
    return {...createState('background', end.atMs, end.id), turn: UNPROMPTED_TURN, waitingFor};
  }
  if (end.state !== 'done') return ended;
  const summary = {
    durationMs: end.atMs - startedAtMs,
    filesWritten: turn.writtenFiles.size,
    prompted: turn.isPrompted,
  };
  if (entry?.isWorking && !hasWaited(end.atMs, CONTINUE_MS, context)) return working;
  if (!entry?.isWorking || turn.tasks.size === 0) return {...ended, turn: summary};
  const waitingFor = cleanLine([...turn.tasks.values()].join(', '));
  return {...ended, ...createState('background', end.atMs, end.id), turn: summary, waitingFor};
}

/** The requests that wait for a person. A rule or a mode answers the others at once. */
function listRequests(
  {requests, need, subagents}: Activity,
  cwd: string,
  context: ReadContext,
): AgentRequest[] {
  const open = [...requests.values()];
  const waiting = open.filter(({line}) => hasWaited(line.atMs, REQUEST_DELAY_MS, context));
  // A request that is next in a queue goes on with the same need.
  return (waiting.length === 0 && need?.isShown ? open.slice(0, 1) : waiting).map((request) => {
    const {line} = request;
    request.described ??= {
      ...createRequest(describeRequest(line, cwd), `copilot-${digest(line.id)}`, line.atMs),
      subagent: line.agentId ? subagents.get(line.agentId) || 'subagent' : null,
    };
    return request.described;
  });
}

function listEvents({events, lastCommand}: Activity, openedAtMs: number, {settings}: ReadContext) {
  const {compactStart, compactEnd, commandFailed} = events;
  const riskyCommand =
    lastCommand && detectRiskyCommand(lastCommand.text, lastCommand.atMs, settings).riskyCommand;
  return toSessionEvents({compactStart, compactEnd, commandFailed, riskyCommand}).filter(
    ({atMs}) => atMs >= openedAtMs,
  );
}
