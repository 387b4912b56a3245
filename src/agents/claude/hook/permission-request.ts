// @bundle hook-claude-permission-request
import {randomUUID} from 'node:crypto';
import path from 'node:path';
import {concealRequest, type AgentRequest} from '../../../core/request.ts';
import {approvalsAreOn} from '../../../approvals/settings.ts';
import {cleanLine} from '../../../core/text.ts';
import {withLock} from '../../../store/lock.ts';
import {directReader} from '../../../store/reader.ts';
import {readSettings} from '../../../settings/read.ts';
import {type ProcessRef, processRef} from '../../../system/process/index.ts';
import type {HookCall} from '../../agent.ts';
import {isOutdated, withChangedWarning} from '../../shared/outdated-context.ts';
import {encodeDecision} from './decision.ts';
import {describeRequest} from '../requests/describe.ts';
import {toSessionId, isUnattended} from '../state/hook-events.ts';
import type {Payload} from './payload.ts';
import {
  requestFiles,
  requestIdPrefix,
  readSessionRequests,
  type StoredRequest,
  startHeartbeat,
} from '../requests/pending.ts';
import {readStatusFile, toStatus} from '../state/status-file.ts';
import {callKey} from '../transcript/tools.ts';
import {waitForAnswer} from './wait.ts';
import {createRequest} from '../../shared/payload.ts';

/** Shows a request on the board, and resolves to the decision if it is answered from there first. */
export async function handlePermissionRequest(
  payload: Payload,
  call: HookCall,
  agentProcess: ProcessRef,
  configDir: string,
  replacesOutdated = false,
): Promise<string | undefined> {
  const {tool_name: tool, tool_input: input, agent_id: agentId} = payload;
  if (tool === undefined || input === undefined) return undefined;
  // A script would stand still for as long as we wait.
  const statusFile = readStatusFile(configDir, agentProcess.pid, directReader);
  if (isUnattended(call.env.CLAUDE_CODE_ENTRYPOINT, statusFile)) return undefined;
  const requester = {
    project: call.env.CLAUDE_PROJECT_DIR ?? payload.cwd,
    cwd: payload.cwd,
    pid: agentProcess.pid,
    configDir,
    suggestions: payload.permission_suggestions,
  };
  const {described, grants} = describeRequest(tool, input, requester);
  const session = toSessionId(agentProcess);
  const waits = approvalsAreOn(call.settings);
  const request: AgentRequest = {
    ...createRequest(described, requestIdPrefix(session) + randomUUID(), call.atMs),
    ...(replacesOutdated && {context: withChangedWarning(described.context)}),
    offers: grants.map(({offer}) => offer),
    subagent: agentId ? cleanLine(payload.agent_type || 'subagent') : null,
    takesMessage: true,
    status: waits ? 'open' : 'terminal-only',
  };
  const subagents = path.join(payload.transcript_path.replace(/\.jsonl$/, ''), 'subagents');
  const stored: StoredRequest = {
    session,
    holder: waits ? processRef() : null,
    needSinceMs: call.atMs,
    dialogAtMs: call.atMs,
    callKey: callKey(tool, input),
    agentId: agentId ?? null,
    transcript: agentId
      ? path.join(subagents, `agent-${path.basename(agentId)}.jsonl`)
      : payload.transcript_path,
    request: call.settings.privacy === 'strict' ? concealRequest(request) : request,
  };
  if (agentId) joinQueue(stored, agentProcess, configDir);
  else requestFiles.write(request.id, stored);
  if (!waits) return undefined;

  startHeartbeat(stored);
  const result = await waitForAnswer(stored, input, agentProcess, configDir);
  if (typeof result === 'object' && 'editedInput' in result) {
    // The edited plan gets a new id, so that no answer to the old text can approve it.
    requestFiles.remove(request.id);
    const edited = {...payload, tool_input: result.editedInput};
    return handlePermissionRequest(edited, call, agentProcess, configDir);
  }
  const isAllowed = typeof result === 'object' && result.decision === 'allow';
  if (isAllowed && isOutdated(request.context, describeRequest(tool, input, requester).described.context)) {
    requestFiles.remove(request.id);
    return handlePermissionRequest(payload, call, agentProcess, configDir, true);
  }
  if (result === 'closed') {
    requestFiles.remove(request.id);
    return undefined;
  }
  const isDecided = result !== 'released';
  const current: AgentRequest = isDecided ? {...request, status: 'sent'} : request;
  requestFiles.write(request.id, {
    ...stored,
    holder: null,
    dialogAtMs: agentId ? Date.now() : stored.dialogAtMs,
    decidedAtMs: isDecided ? Date.now() : undefined,
    // Strict privacy may have been switched on while the hook waited.
    request: readSettings().settings.privacy === 'strict' ? concealRequest(current) : current,
  });
  return isDecided ? encodeDecision(result, request, input, grants) : undefined;
}

/**
 * Stores a subagent's request. If the session already has a need, from an earlier request or from a dialog in the status
 * file, the request takes that need's start time. The whole queue is then one episode.
 */
function joinQueue(stored: StoredRequest, {pid}: ProcessRef, configDir: string): void {
  withLock(`${requestFiles.fileOf(stored.session)}.lock`, () => {
    const status = toStatus(readStatusFile(configDir, pid, directReader));
    const before = readSessionRequests(stored.session, directReader).find(
      ({agentId, decidedAtMs}) => agentId !== null && decidedAtMs === undefined,
    );
    if (before) stored.needSinceMs = before.needSinceMs;
    else if (status?.phase === 'waiting') stored.needSinceMs = status.atMs;
    requestFiles.write(stored.request.id, stored);
  });
}
