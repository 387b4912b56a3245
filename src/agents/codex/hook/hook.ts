import fs from 'node:fs';
import {pickTerminalEnv} from '../../../core/terminal-location.ts';
import {cleanLine} from '../../../core/text.ts';
import {rememberConfigDir} from '../../shared/config-dirs.ts';
import {withLock} from '../../../store/lock.ts';
import {recordDesktopEnv} from '../../../store/sidecar/env.ts';
import {parentOutsideShells} from '../../../system/process/index.ts';
import type {Hook, HookCall} from '../../agent.ts';
import {withContext} from '../requests/describe.ts';
import {resolveConfigDir} from '../config-dirs.ts';
import {readCodexProcess, readCodexProcessWithPs} from '../state/process.ts';
import {lockFilePath} from '../state/locks.ts';
import {toPendingRequest, toHookEvents, type Payload, readPayload} from './payload.ts';
import {
  type PendingRequest,
  listPendingRequests,
  requestFiles,
  eventFiles,
  type CodexProcess,
} from '../state/records.ts';

/** Requests that are this close in time were made in parallel. */
const PARALLEL_MS = 500;

/** Codex delays its own dialog while a hook runs, so this hook only records, and never waits or decides. */
export const hook: Hook = async (call) => {
  const payload = readPayload(call.payload);
  if (payload) recordHook(payload, call, findCodexProcess(payload.session_id));
  return undefined;
};

/** Stores one hook call of the process `codex`. */
export function recordHook(payload: Payload, call: HookCall, codex: CodexProcess): void {
  const {session_id: threadId} = payload;
  const configDir = resolveConfigDir(call.env);
  const events = toHookEvents(payload, call);
  // `ps` loses quotes, so off Linux the prompt "review the diff" reads as a script's subcommand.
  const isScript = codex.mode === 'exec' && process.platform === 'linux';
  const pending = isScript ? undefined : toPendingRequest(payload, call);
  // The daemon keeps the environment of whichever terminal first started it.
  const hasOwnEnv = codex.mode !== 'daemon';
  if (!payload.agent_id && !events.end) {
    events.origin = {
      atMs: call.atMs,
      home: configDir,
      cwd: payload.cwd,
      // The hooks of a `/review` name its reviewer's rollout.
      rollout: payload.transcript_path?.includes(threadId) ? payload.transcript_path : null,
      model: payload.model ? cleanLine(payload.model, 80) : null,
      locked: fs.existsSync(lockFilePath(configDir, threadId)),
      host: codex,
      terminal: hasOwnEnv ? pickTerminalEnv(call.env) : {},
    };
  }
  eventFiles.report(threadId, events);
  if (pending) storeRequest(pending, payload.cwd);
  if (events.prompt) rememberConfigDir('codex', configDir);
  if (events.prompt && codex.mode === 'terminal') recordDesktopEnv();

  // With no board and no sidecar running, nothing else would remove the requests' text.
  if (events.end) removeRequests(({rootId}) => rootId === threadId);
  else if (events.stop ?? events.interrupt)
    removeRequests((old) => old.threadId === threadId && old.kind !== 'later');
}

function storeRequest(pending: PendingRequest, cwd: string): void {
  if (pending.kind !== 'approval') return requestFiles.write(pending.request.id, pending);
  // The hooks of parallel calls run at once.
  withLock(`${requestFiles.fileOf(pending.threadId)}.lock`, () => {
    const others = listPendingRequests(pending.threadId).filter(({turnId}) => turnId === pending.turnId);
    // A patch's approval takes the call id of its PreToolUse record, because the rollout closes the request by that id.
    const draft = others.findLast(({kind, subject}) => kind === 'draft' && subject === pending.subject);
    const parallel = others.find(
      ({kind, request}) =>
        kind === 'approval' && Math.abs(request.openedAtMs - pending.request.openedAtMs) < PARALLEL_MS,
    );
    const queueId = parallel?.queueId ?? pending.request.id;
    // A command, or a patch inside one, may run in a folder that no hook names, so its paths cannot be looked up.
    const request = draft ? {...pending.request, ...withContext(pending.request, cwd)} : pending.request;
    requestFiles.write(request.id, {...pending, request, callId: draft?.callId ?? null, queueId});
  });
}

function removeRequests(isOver: (pending: PendingRequest) => boolean): void {
  for (const [id, pending] of requestFiles.readAll()) if (isOver(pending)) requestFiles.remove(id);
}

function findCodexProcess(threadId: string): CodexProcess {
  // Windows runs hooks through a shell that is gone a moment later.
  if (process.platform === 'win32') return {process: null, mode: 'other'};
  const pid = parentOutsideShells();
  if (process.platform === 'linux') return readCodexProcess(pid);
  const known = eventFiles.peek(threadId)?.origin?.host;
  return known?.process?.pid === pid ? known : readCodexProcessWithPs(pid);
}
