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
import {isUnattended} from '../state/headless.ts';
import {encodeDecision} from './decision.ts';
import {describeRequest} from '../requests/describe.ts';
import {keyOf} from '../state/hook-events.ts';
import {startHeartbeat} from '../requests/hook-heartbeat.ts';
import type {Payload} from './payload.ts';
import {requestFiles, requestsOf, type StoredRequest} from '../requests/pending.ts';
import {readStatusFile, statusOf} from '../state/status-file.ts';
import {callKey} from '../transcript/tools.ts';
import {waitForAnswer} from './wait.ts';

/** Shows a request on the board, and resolves to the decision if it is answered from there first. */
export async function ask(
  payload: Payload,
  call: HookCall,
  agent: ProcessRef,
  home: string,
  replacesOutdated = false,
): Promise<string | undefined> {
  const {tool_name: tool, tool_input: input, agent_id: agentId} = payload;
  if (tool === undefined || input === undefined) return undefined;
  // A script would stand still for as long as we wait.
  if (isUnattended(call.env.CLAUDE_CODE_ENTRYPOINT, readStatusFile(home, agent.pid, directReader)))
    return undefined;
  const asker = {
    project: call.env.CLAUDE_PROJECT_DIR ?? payload.cwd,
    cwd: payload.cwd,
    pid: agent.pid,
    configDir: home,
    suggestions: payload.permission_suggestions,
  };
  const {described, grants} = describeRequest(tool, input, asker);
  const waits = approvalsAreOn(call.settings);
  const request: AgentRequest = {
    ...described,
    ...(replacesOutdated && {context: withChangedWarning(described.context)}),
    id: randomUUID(),
    offers: grants.map(({offer}) => offer),
    subagent: agentId ? cleanLine(payload.agent_type || 'subagent') : null,
    openedAtMs: call.atMs,
    takesMessage: true,
    status: waits ? 'open' : 'terminal-only',
    whyNot: null,
  };
  const subagents = path.join(payload.transcript_path.replace(/\.jsonl$/, ''), 'subagents');
  const stored: StoredRequest = {
    session: keyOf(agent),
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
  if (agentId) joinQueue(stored, agent, home);
  else requestFiles.write(request.id, stored);
  if (!waits) return undefined;

  startHeartbeat(stored);
  const result = await waitForAnswer(stored, input, agent, home);
  if (typeof result === 'object' && 'editedInput' in result) {
    // The edited plan gets a new id, so that no answer to the old text can approve it.
    requestFiles.remove(request.id);
    return ask({...payload, tool_input: result.editedInput}, call, agent, home);
  }
  const isAllowed = typeof result === 'object' && result.decision === 'allow';
  if (isAllowed && isOutdated(request.context, describeRequest(tool, input, asker).described.context)) {
    requestFiles.remove(request.id);
    return ask(payload, call, agent, home, true);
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
 * Files a subagent's request as part of the need that its row shows already, if any: that of the requests before it,
 * or of a dialog in the status file. So the need is one episode, however the queue moves.
 */
function joinQueue(stored: StoredRequest, {pid}: ProcessRef, home: string): void {
  withLock(`${requestFiles.fileOf(stored.session)}.lock`, () => {
    const status = statusOf(readStatusFile(home, pid, directReader));
    const before = requestsOf(stored.session, directReader).find(
      ({agentId, decidedAtMs}) => agentId !== null && decidedAtMs === undefined,
    );
    if (before) stored.needSinceMs = before.needSinceMs;
    else if (status?.phase === 'waiting') stored.needSinceMs = status.atMs;
    requestFiles.write(stored.request.id, stored);
  });
}
