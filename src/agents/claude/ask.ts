import {randomUUID} from 'node:crypto';
import path from 'node:path';
import {concealRequest, type Request} from '../../core/request.ts';
import {cleanLine} from '../../core/text.ts';
import {directReader} from '../../store/reader.ts';
import {type ProcessRef, processRef} from '../../system/process.ts';
import type {HookCall} from '../agent.ts';
import {encodeDecision} from './decision.ts';
import {describeCall} from './describe.ts';
import {keyOf} from './facts.ts';
import {grantsOf, PLAN_SUGGESTIONS} from './offers.ts';
import type {Payload} from './payload.ts';
import {requestFiles, type StoredRequest} from './requests.ts';
import {PAIRING_MS} from './state.ts';
import {readStatusFile, statusOf} from './status-file.ts';
import {callKey} from './tools.ts';
import {approvalsAreOn, waitForAnswer} from './wait.ts';

/** Shows a request on the board, and resolves to the decision if it is answered from there first. */
export async function ask(
  payload: Payload,
  call: HookCall,
  agent: ProcessRef,
  home: string,
): Promise<string | undefined> {
  const {tool_name: tool, tool_input: input, agent_id: agentId} = payload;
  if (tool === undefined || input === undefined) return undefined;
  const described = describeCall(tool, input, payload.cwd);
  const grants = grantsOf(
    described.kind === 'plan' ? PLAN_SUGGESTIONS : (payload.permission_suggestions ?? []),
  );
  const waits = approvalsAreOn(call.settings);
  const request: Request = {
    ...described,
    id: randomUUID(),
    offers: grants.map(({offer}) => offer),
    subagent: agentId ? cleanLine(payload.agent_type || 'subagent') : null,
    openedAtMs: agentId ? subagentOpenedAt(call.atMs, agent, home) : call.atMs,
    takesMessage: true,
    answerable: waits,
    whyNot: null,
    sent: false,
  };
  const subagents = path.join(payload.transcript_path.replace(/\.jsonl$/, ''), 'subagents');
  const stored: StoredRequest = {
    session: keyOf(agent),
    holder: waits ? processRef() : null,
    dialogAtMs: call.atMs,
    callKey: callKey(tool, input),
    agentId: agentId ?? null,
    transcript: agentId
      ? path.join(subagents, `agent-${path.basename(agentId)}.jsonl`)
      : payload.transcript_path,
    request: call.settings.privacy === 'strict' ? concealRequest(request) : request,
  };
  requestFiles.write(request.id, stored);
  if (!waits) return undefined;

  const result = await waitForAnswer(stored, agent, home);
  if (typeof result === 'object') {
    requestFiles.write(request.id, {...stored, request: {...request, sent: true}});
    return encodeDecision(result, request, input, grants);
  }
  if (result === 'closed') requestFiles.remove(request.id);
  else
    requestFiles.write(request.id, {
      ...stored,
      holder: null,
      dialogAtMs: agentId ? Date.now() : stored.dialogAtMs,
    });
  return undefined;
}

/** A foreground subagent's dialog is in the status file before its request is on file, and both must name one episode. */
function subagentOpenedAt(hookAtMs: number, {pid}: ProcessRef, home: string): number {
  const status = statusOf(readStatusFile(home, pid, directReader));
  return status?.phase === 'waiting' && status.atMs > hookAtMs - PAIRING_MS ? status.atMs : hookAtMs;
}
