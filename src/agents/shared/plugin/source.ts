// Turns the reports of an agent's plugins into sessions.
import fs from 'node:fs';
import {NO_TURN} from '../../../approvals/model/reply-status.ts';
import type {EndedRun} from '../../../core/closed-session.ts';
import type {Note} from '../../../core/board.ts';
import {bestEffort} from '../../../core/errors.ts';
import {AGENT_SESSION_DEFAULTS, type AgentSession, isInTurn} from '../../../core/session.ts';
import {createLocation, pickTerminalEnv} from '../../../core/terminal-location.ts';
import {cleanLine} from '../../../core/text.ts';
import {isInFuture} from '../../../core/time.ts';
import {statePath} from '../../../store/paths.ts';
import {loadModifiedAt, type ReadContext} from '../../../store/reader.ts';
import {findTextToRemove} from '../../../store/stored-text.ts';
import {bootedAtMs} from '../../../system/process/index.ts';
import type {Agent, SourceResult} from '../../agent.ts';
import {createSetupNote, type DerivedState, hasPassed, REQUEST_DELAY_MS} from '../session.ts';
import {NOT_STARTED} from '../starting.ts';
import type {PluginAgent} from './agent.ts';
import {
  concealReport,
  defineProcessRecords,
  type ProcessRecord,
  type SessionReport,
  toSessionId,
} from './report.ts';
import {findWriteFailures} from './write-failures.ts';

/** One terminal's report on a session. */
interface TerminalReport {
  record: ProcessRecord;
  report: SessionReport;
}

const identify = ({serverSessionId, key}: SessionReport) => serverSessionId ?? key;

/** The agent's `source` and `findTextCleanups`. */
export function definePluginSource(agent: PluginAgent): Pick<Agent, 'source' | 'findTextCleanups'> {
  const {id} = agent.info;
  const records = defineProcessRecords(id);

  function source(context: ReadContext): SourceResult {
    const {reader} = context;
    const live = new Map<string, TerminalReport[]>();
    const ended: TerminalReport[] = [];
    const cleanups: SourceResult['cleanups'] = [];
    const stored = records.readAll(reader);
    for (const [key, record] of stored) {
      const liveness = reader.liveness(record.process);
      // A container's process cannot be checked from here, but it does not outlive a restart of the machine.
      const isGone = liveness === 'dead' || (liveness === 'foreign' && record.writtenAtMs < bootedAtMs());
      const hasEnded = isGone || record.ending !== null;
      // A plugin that is loaded again in the same process writes the same file.
      if (hasEnded)
        cleanups.push(() => records.peek(key)?.writtenAtMs === record.writtenAtMs && records.remove(key));
      for (const report of record.reports) {
        if (hasEnded) ended.push({record, report});
        else live.set(identify(report), [...(live.get(identify(report)) ?? []), {record, report}]);
      }
    }

    const chosen = [...live.values()].flatMap((all) => chooseTerminal(all, context) ?? []);
    const sessions = chosen.map((each) => toSession(id, each, context));
    const isShown = (report: SessionReport) =>
      chosen.some((each) => identify(each.report) === identify(report));
    const failures = findWriteFailures(
      agent.info,
      [...stored.values()].map((record) => record.process.pid),
      reader,
    );
    return {
      sessions: sessions.length > 0 && isReadOnly(statePath('live', id)) ? sessions.map(asUnknown) : sessions,
      processes: new Map(chosen.map(({record, report}) => [toSessionId(id, report), [record.process]])),
      ended: ended.flatMap((each) => (isShown(each.report) ? [] : toEndedRun(id, each))),
      unattended: live.size - chosen.length,
      notes: context.statesOnly ? [] : [...failures.notes, ...findSetupNotes(agent, context)],
      cleanups: [...cleanups, ...failures.cleanups],
    };
  }

  const findTextCleanups = ({reader, settings}: ReadContext) =>
    findTextToRemove(records, reader, (record) =>
      settings.privacy === 'strict' ? {...record, reports: record.reports.map(concealReport)} : undefined,
    );

  return {source, findTextCleanups};
}

/** The terminal that speaks for a session: one that is not suspended, and shows it. None for a headless run. */
function chooseTerminal(all: TerminalReport[], {reader}: ReadContext): TerminalReport | undefined {
  const attended = all.filter(({report}) => report.isAttended);
  if (attended.length <= 1) return attended[0];
  const rank = ({record, report}: TerminalReport) =>
    (reader.isSuspended(record.process) ? 2 : 0) + (report.isInFront ? 0 : 1);
  return attended.toSorted((a, b) => rank(a) - rank(b) || a.record.process.pid - b.record.process.pid)[0];
}

function isReadOnly(folder: string): boolean {
  return !bestEffort(() => (fs.accessSync(folder, fs.constants.W_OK), true));
}

/** A plugin that cannot replace or remove its report leaves one that may be out of date. */
function asUnknown(session: AgentSession): AgentSession {
  const detail = "bellboard's state folder is read-only. Look at the terminal.";
  return {
    ...session,
    state: 'unknown',
    detail,
    tool: null,
    waitingFor: null,
    limited: false,
    turn: null,
    requests: [],
  };
}

const cleanOrNull = (text: string | null) => (text && cleanLine(text)) || null;

function toSession(agent: string, {record, report}: TerminalReport, context: ReadContext): AgentSession {
  const requests = report.requests.filter(
    ({openedAtMs}) =>
      isInFuture(openedAtMs, context.nowMs) || hasPassed(openedAtMs + REQUEST_DELAY_MS, context),
  );
  // A request that follows another at once goes on with the same need.
  const need = record.needs[report.key];
  const isQueued =
    need && report.requests[0]?.id !== need.id && context.nowMs >= need.openedAtMs + REQUEST_DELAY_MS;
  const shown = requests.length === 0 && isQueued ? report.requests.slice(0, 1) : requests;
  const derived = deriveState({...report, requests: shown}, need);
  const isLocal = context.reader.liveness(record.process) === 'alive';
  const pid = isLocal ? record.process.pid : null;
  return {
    ...AGENT_SESSION_DEFAULTS,
    ...derived,
    id: toSessionId(agent, report),
    agent,
    process: report.isStarting ? 'starting' : 'running',
    detail: cleanLine(derived.detail ?? ''),
    tool: cleanOrNull(derived.tool ?? null),
    cwd: report.cwd,
    title: cleanOrNull(report.name ?? report.title),
    name: cleanOrNull(report.name),
    model: cleanOrNull(report.model),
    permissionMode: cleanOrNull(report.permissionMode),
    pid,
    configDir: record.configDir,
    conversationId: report.conversationId,
    promptedAtMs: report.promptedAtMs,
    context: report.context,
    requests: shown,
    whyNoReply: cleanOrNull(report.whyNoReply),
    whyNoStop: cleanOrNull(report.whyNoStop) ?? (isInTurn(derived) ? null : NO_TURN),
    events: report.events.map((event) => ({...event, text: cleanLine(event.text)})),
    location: {
      ...createLocation(pickTerminalEnv(record.terminal), pid),
      ...(!report.isInFront && {isBehind: true}),
    },
  };
}

function deriveState(report: SessionReport, need: ProcessRecord['needs'][string] | undefined): DerivedState {
  const {state, sinceMs, episode, detail, tool, retryAtMs} = report;
  const evidence = "bellboard's plugin in the agent";
  if (report.isStarting)
    return {state: 'unknown', sinceMs, episode: 'starting', evidence, detail: NOT_STARTED};
  const [request] = report.requests;
  if (request) {
    const first = need ?? request;
    return {
      state: request.kind === 'question' ? 'question' : 'approval',
      sinceMs: first.openedAtMs,
      episode: `need-${first.id}`,
      evidence,
      detail: request.summary,
      tool: request.tool,
    };
  }
  const isRetrying = state === 'working' && retryAtMs !== null;
  return {
    state,
    sinceMs,
    episode,
    evidence,
    detail: isRetrying ? ['Retrying', detail].filter(Boolean).join(': ') : detail,
    tool,
    waitingFor: state === 'background' ? cleanOrNull(report.waitingFor) : null,
    limited: state === 'error' && report.limited,
    turn: state === 'done' || state === 'background' ? report.turn : null,
  };
}

function toEndedRun(agent: string, {record, report}: TerminalReport): EndedRun[] {
  const {configDir, writtenAtMs, ending} = record;
  const {conversationId, cwd, transcript, flags = record.flags} = report;
  if (!conversationId || !report.isAttended || !report.isResumable) return [];
  const title = cleanOrNull(report.name ?? report.title);
  const {state} = deriveState(report, undefined);
  const describe = () =>
    transcript && !fs.existsSync(transcript)
      ? undefined
      : {agent, conversationId, configDir, cwd, title, state, flags};
  return [
    {
      agent,
      conversationId,
      runAtMs: writtenAtMs,
      aliveAtMs: writtenAtMs,
      ending: ending ?? 'abrupt',
      describe,
    },
  ];
}

/** Without the plugin nothing tells of the agent's sessions, so the board must not seem complete. */
function findSetupNotes(agent: PluginAgent, {reader}: ReadContext): Note[] {
  const hasPlugin = (dir: string) => reader.read(agent.pluginFile(dir), loadModifiedAt) !== undefined;
  const lacksPlugin = agent
    .listConfigDirs(reader)
    .some((dir) => !hasPlugin(dir) && reader.list(dir).length > 0);
  return lacksPlugin ? [createSetupNote(`${agent.info.name}'s sessions are listed only after setup.`)] : [];
}
