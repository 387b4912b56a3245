import {
  pickTerminalEnv,
  type TerminalLocation,
  createLocation,
  findTmuxPane,
} from '../../../core/terminal-location.ts';
import {AGENT_SESSION_DEFAULTS, type AgentSession, UNPROMPTED_TURN} from '../../../core/session.ts';
import {cleanLine} from '../../../core/text.ts';
import {readTerminalEnv} from '../../../system/process/index.ts';
import type {ReadContext} from '../../../store/reader.ts';
import {completeInputs, type BasicInputs, type SessionInputs} from './inputs.ts';
import {toConfigDirEnv} from '../config-dirs.ts';
import {addLocalCommands} from '../transcript/local-commands.ts';
import {sortRequests} from '../requests/open.ts';
import {requestFiles} from '../requests/pending.ts';
import {deriveState, listRecheckTimes} from './derive.ts';
import {findPullRequest} from './pull-request.ts';
import {addReplyTime, findReplyObstacles} from './replies.ts';
import {isTimerTick} from './timers.ts';
import {deriveTurn} from './turn.ts';
import {keepUnseenResult} from './unseen-result.ts';
import {toSessionEvents} from '../../shared/session.ts';

/** The session of one live process, and the changes to our files that follow from it. */
export function buildSession(basicInputs: BasicInputs, context: ReadContext) {
  const completed = addReplyTime(completeInputs(basicInputs, context), context);
  const {inputs, cleanups} = addLocalCommands(completed, context.reader);
  const {file, hookEvents, transcript, isForeign} = inputs;
  const {open, closed} = sortRequests(inputs, context.reader);
  const derived = deriveState(inputs, open);
  for (const atMs of listRecheckTimes(inputs)) if (atMs > context.nowMs) context.reader.wakeAt(atMs);

  const {compactStart, compactEnd, commandFailed, riskyCommand} = hookEvents;
  const cwd = file?.cwd ?? hookEvents.origin?.cwd ?? '';
  if (derived.turn && isTimerTick(inputs, cwd, context.reader)) derived.turn = UNPROMPTED_TURN;
  const {shown, cleanups: resultCleanups} = keepUnseenResult(derived, inputs, cwd, context);
  const session: AgentSession = {
    ...AGENT_SESSION_DEFAULTS,
    ...shown,
    ...(isForeign && {evidence: `${shown.evidence}; it runs in a container or on another machine`}),
    id: inputs.id,
    agent: 'claude',
    cwd,
    title: chooseTitle(inputs),
    name: (file?.nameSource === 'user' && cleanLine(file.name ?? '')) || null,
    permissionMode: choosePermissionMode(inputs),
    model: transcript.model ?? hookEvents.model?.text ?? null,
    pullRequest: findPullRequest(transcript, inputs.configDir, context.reader),
    pid: isForeign ? null : inputs.processRef.pid,
    configDir: inputs.configDir,
    conversationId: file?.sessionId ?? hookEvents.conversation?.id ?? null,
    promptedAtMs: deriveTurn(inputs).userPromptAtMs || null,
    context: transcript.contextTokens === null ? null : {tokens: transcript.contextTokens, share: null},
    requests: open.map(({request}) => request),
    events: toSessionEvents({compactStart, compactEnd, commandFailed, riskyCommand}),
    location: isForeign || context.statesOnly ? null : locate(inputs),
  };
  // A timer's turn can be stopped while the row still shows an earlier result.
  Object.assign(session, findReplyObstacles({...session, state: derived.state}, inputs, context));
  return {
    session,
    cleanups: [...cleanups, ...resultCleanups, ...closed.map((id) => () => requestFiles.remove(id))],
  };
}

function chooseTitle({file, hookEvents, transcript}: SessionInputs): string | null {
  // A derived name is only the folder's name with a number.
  const listed = file?.nameSource === 'derived' ? undefined : cleanLine(file?.name ?? '');
  const chosen = file?.nameSource === 'user' ? listed : transcript.customTitle;
  return chosen || listed || hookEvents.title?.text || transcript.aiTitle || null;
}

/** Claude Code's own words for the modes whose ids do not read well. */
const MODE_NAMES = new Map([
  ['default', 'manual'],
  ['acceptEdits', 'accept edits'],
  ['bypassPermissions', 'bypass permissions'],
  ['dontAsk', "don't ask"],
]);

function choosePermissionMode({
  hookEvents: {permissionMode: reported},
  transcript,
}: SessionInputs): string | null {
  const written = transcript.permissionMode;
  const {mode} = (reported && reported.atMs >= (written?.atMs ?? 0) ? reported : written) ?? {};
  return mode ? (MODE_NAMES.get(mode) ?? cleanLine(mode, 40)) : null;
}

/** Caches each process's terminal variables. The key is its status file, which is the same object until it changes. */
const terminalEnvCache = new WeakMap<object, ReturnType<typeof readTerminalEnv>>();

function locate({file, hookEvents, configDir, processRef: {pid}}: SessionInputs): TerminalLocation {
  // A background session inherits the variables of whichever terminal started it, and has none of its own.
  if (file?.kind === 'bg' && file.jobId && /^\w[\w-]*$/.test(file.jobId)) {
    const attach = {command: ['claude', 'attach', file.jobId], env: toConfigDirEnv(configDir)};
    return {env: {}, pid: null, name: 'background session', attach};
  }
  if (file && !hookEvents.origin && !terminalEnvCache.has(file))
    terminalEnvCache.set(file, readTerminalEnv(pid));
  const terminal = hookEvents.origin?.terminal ?? (file && terminalEnvCache.get(file)) ?? {};
  // The editor's panel is no terminal, but has the variables of the one that started the editor.
  if ((file?.entrypoint ?? hookEvents.origin?.entrypoint) === 'claude-vscode') {
    const {CURSOR_TRACE_ID, VSCODE_CODE_CACHE_PATH, __CFBundleIdentifier} = terminal;
    const env = pickTerminalEnv({
      TERM_PROGRAM: 'vscode',
      CURSOR_TRACE_ID,
      VSCODE_CODE_CACHE_PATH,
      __CFBundleIdentifier,
    });
    return createLocation(env, pid);
  }
  const terminalLocation = createLocation(terminal, pid);
  const tmuxSession = file?.tmux?.replace(/:@\d+\.%\d+$/, '');
  const pane = findTmuxPane(terminalLocation.env)?.pane;
  return tmuxSession && pane
    ? {...terminalLocation, name: cleanLine(`tmux ${tmuxSession} ${pane}`)}
    : terminalLocation;
}
