import {
  pickTerminalEnv,
  type TerminalLocation,
  createLocation,
  findTmuxPane,
} from '../../../core/terminal-location.ts';
import {AGENT_SESSION_DEFAULTS, type AgentSession} from '../../../core/session.ts';
import {cleanLine} from '../../../core/text.ts';
import {type ProcessRef, readTerminalEnv} from '../../../system/process/index.ts';
import type {ReadContext} from '../../../store/reader.ts';
import {gatherEvidence, type Traces} from './inputs.ts';
import {resolveConfigDir} from '../config-dirs.ts';
import {addLocalCommands} from '../transcript/local-commands.ts';
import {sortRequests} from '../requests/open.ts';
import {requestFiles, type StoredRequest} from '../requests/pending.ts';
import {deriveState, recheckTimes} from './derive.ts';
import {isTimerTick} from './timers.ts';
import {type Evidence, turnOf} from './turn.ts';
import {toSessionEvents} from '../../shared/session.ts';

/** One live Claude Code process, with all our files on it. */
export interface Subject extends Traces {
  id: string;
  process: ProcessRef;
  /** It runs where its pid means nothing to us, as in a container that shares the folder. */
  isForeign: boolean;
  requests: StoredRequest[];
}

/** A process as a row, and the changes to our files that follow from it. */
export function observe(
  subject: Subject,
  look: ReadContext,
): {observation: AgentSession; cleanups: (() => void)[]} {
  const {file, facts, isForeign} = subject;
  const {evidence, cleanups} = addLocalCommands(gatherEvidence(subject, look), subject, look);
  const {open, closed} = sortRequests(subject.requests, evidence, look.reader);
  const verdict = deriveState(evidence, open);
  for (const atMs of recheckTimes(evidence)) if (atMs > look.nowMs) look.reader.wakeAt(atMs);

  const {transcript} = evidence;
  const {compactStart, compactEnd, commandFailed, riskyCommand} = facts;
  const cwd = file?.cwd ?? facts.origin?.cwd ?? '';
  const observation: AgentSession = {
    ...AGENT_SESSION_DEFAULTS,
    ...verdict,
    ...(verdict.turn &&
      isTimerTick(evidence, cwd, look.reader) && {
        turn: {durationMs: null, filesWritten: null, prompted: false},
      }),
    ...(isForeign && {evidence: `${verdict.evidence}; it runs in a container or on another machine`}),
    id: subject.id,
    agent: 'claude',
    cwd,
    title: titleOf(evidence),
    model: transcript.model ?? facts.model?.text ?? null,
    pid: isForeign ? null : subject.process.pid,
    configDir: subject.home,
    conversationId: file?.sessionId ?? facts.conversation?.id ?? null,
    promptedAtMs: turnOf(evidence).userPromptAtMs || null,
    context: transcript.contextTokens === null ? null : {tokens: transcript.contextTokens, share: null},
    requests: open.map(({request}) => request),
    events: toSessionEvents({compactStart, compactEnd, commandFailed, riskyCommand}),
    location: isForeign || look.statesOnly ? null : locate(subject),
  };
  return {observation, cleanups: [...cleanups, ...closed.map((id) => () => requestFiles.remove(id))]};
}

function titleOf({file, facts, transcript}: Evidence): string | null {
  // A derived name is only the folder's name with a number.
  const listed = file?.nameSource === 'derived' ? undefined : cleanLine(file?.name ?? '');
  const chosen = file?.nameSource === 'user' ? listed : transcript.customTitle;
  return chosen || listed || facts.title?.text || transcript.aiTitle || null;
}

/** A process's environment never changes, and the status file is the same object until it does. */
const terminals = new WeakMap<object, ReturnType<typeof readTerminalEnv>>();

function locate({file, facts, home, process: {pid}}: Subject): TerminalLocation {
  // A background session inherits the variables of whichever terminal started it, and has none of its own.
  if (file?.kind === 'bg' && file.jobId && /^\w[\w-]*$/.test(file.jobId)) {
    const env: Record<string, string> = home === resolveConfigDir({}) ? {} : {CLAUDE_CONFIG_DIR: home};
    return {
      env: {},
      pid: null,
      name: 'background session',
      attach: {command: ['claude', 'attach', file.jobId], env},
    };
  }
  if (file && !facts.origin && !terminals.has(file)) terminals.set(file, readTerminalEnv(pid));
  const terminal = facts.origin?.terminal ?? (file && terminals.get(file)) ?? {};
  // The editor's panel is no terminal, but has the variables of the one that started the editor.
  if ((file?.entrypoint ?? facts.origin?.entrypoint) === 'claude-vscode') {
    const {CURSOR_TRACE_ID, __CFBundleIdentifier} = terminal;
    return createLocation(
      pickTerminalEnv({TERM_PROGRAM: 'vscode', CURSOR_TRACE_ID, __CFBundleIdentifier}),
      pid,
    );
  }
  const place = createLocation(terminal, pid);
  const tmuxSession = file?.tmux?.replace(/:@\d+\.%\d+$/, '');
  const pane = findTmuxPane(place.env)?.pane;
  return tmuxSession && pane ? {...place, name: cleanLine(`tmux ${tmuxSession} ${pane}`)} : place;
}
