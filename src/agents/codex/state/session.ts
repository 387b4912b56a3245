import {AGENT_SESSION_DEFAULTS, type AgentSession, type SessionEvent} from '../../../core/session.ts';
import {plural} from '../../../core/text.ts';
import type {ReadContext} from '../../../store/reader.ts';
import {type Need, needsOf, planOf, sortAsks} from '../requests/needs.ts';
import {locate} from './location.ts';
import type {Facts} from './records.ts';
import {readHeader} from '../rollout/file.ts';
import {readRollout, type Rollout} from '../rollout/rollout.ts';
import {progressOf, type Verdict} from './derive.ts';
import type {Family, Thread} from './threads.ts';
import {turnOf} from './turn.ts';

/** All that one thread's sources add up to. */
export function assess(thread: Thread, look: ReadContext) {
  const rollout = readRollout(thread.rollout, look.reader, look.statesOnly && thread.asks.length === 0);
  const turn = turnOf(thread, rollout);
  const asks = sortAsks(thread, turn, rollout);
  const progress = progressOf(thread, turn);
  const plan = progress.state === 'done' ? planOf(thread, turn) : [];
  return {rollout, asks, progress, needs: [...needsOf(thread, turn, asks.open, look), ...plan]};
}

export interface Row {
  family: Family;
  observation: AgentSession;
  /** No turn runs, its own or a subagent's. A question or a plan may have outlived the last one. */
  isResting: boolean;
  /** The ids of its stored asks that are over. */
  over: string[];
}

/** A session as a row. */
export function observe(family: Family, look: ReadContext): Row {
  const {id, home, facts, mirror} = family;
  const own = assess(family, look);
  const subagents = family.subagents.map((thread) => assess(thread, look));
  const needs = [own, ...subagents].flatMap((thread) => thread.needs).toSorted(compareNeeds);
  const busy = subagents.filter(({progress}) => progress.state === 'working').length;
  const cwd = mirror?.cwd ?? facts.origin?.cwd ?? readHeader(family.rollout, look.reader)?.cwd;
  const observation: AgentSession = {
    ...AGENT_SESSION_DEFAULTS,
    ...verdictOf(own.progress, needs[0], busy),
    ...locate(family, cwd, look),
    id: `codex-${id}`,
    agent: 'codex',
    model: own.rollout.model ?? facts.origin?.model ?? mirror?.model ?? null,
    configDir: home,
    conversationId: id,
    promptedAtMs: facts.prompt?.atMs ?? own.rollout.promptedAtMs ?? null,
    context: own.rollout.context ?? null,
    requests: needs.flatMap(({request}) => request ?? []),
    events: eventsOf(facts, own.rollout),
  };
  const runs = ['working', 'compacting'].includes(own.progress.state) || busy > 0;
  const isResting =
    !runs && needs.every(({state, request}) => state === 'question' || request?.kind === 'plan');
  return {family, observation, isResting, over: [own, ...subagents].flatMap(({asks}) => asks.over)};
}

/** An approval stops the turn, so it comes before an older question that may not. */
function compareNeeds(a: Need, b: Need): number {
  return Number(a.state === 'question') - Number(b.state === 'question') || a.sinceMs - b.sinceMs;
}

function verdictOf(progress: Verdict, need: Need | undefined, busySubagents: number): Verdict {
  if (need) {
    const {request, ...verdict} = need;
    return {
      ...verdict,
      detail: request?.summary ?? '',
      tool: request?.kind === 'permission' ? request.tool : null,
    };
  }
  if (progress.state !== 'done' || busySubagents === 0) return progress;
  const waitingFor = plural(busySubagents, 'subagent');
  return {...progress, state: 'background', episode: `background-${progress.episode}`, waitingFor};
}

function eventsOf({compactStart, compactEnd, riskyCommand}: Facts, {failedCommand}: Rollout): SessionEvent[] {
  const events = {compactStart, compactEnd, riskyCommand, commandFailed: failedCommand};
  return (['compactStart', 'compactEnd', 'riskyCommand', 'commandFailed'] as const).flatMap((kind) => {
    const event = events[kind];
    return event ? {kind, atMs: event.atMs, text: 'text' in event ? event.text : ''} : [];
  });
}
