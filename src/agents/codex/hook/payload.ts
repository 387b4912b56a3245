import {isObject, pickTexts} from '../../../core/json.ts';
import {concealRequest} from '../../../core/request.ts';
import {listRisks} from '../../../approvals/model/risks.ts';
import {cleanLine, summarizeMessage} from '../../../core/text.ts';
import type {HookCall} from '../../agent.ts';
import {describe, QUESTION_TOOLS, requestIdOf, requestOf, subjectOf} from '../requests/describe.ts';
import type {Ask, Facts} from '../state/records.ts';

const TEXT_FIELDS = [
  'hook_event_name',
  'session_id',
  'agent_id',
  'cwd',
  'transcript_path',
  'turn_id',
  'model',
  'trigger',
  'last_assistant_message',
  'agent_type',
  'tool_name',
  'tool_use_id',
] as const;

/** A thread's id becomes part of file names and of request ids. */
const isId = (id: string) => /^[\w-]{1,64}$/.test(id);

/** A hook's input. A field that a later Codex reshapes reads as missing, so the rest of the event still counts. */
export function readPayload(input: unknown) {
  const texts = pickTexts(input, TEXT_FIELDS);
  const {hook_event_name, session_id = '', agent_id = session_id, cwd} = texts;
  if (!isObject(input) || !hook_event_name || cwd === undefined) return undefined;
  if (!isId(session_id) || !isId(agent_id)) return undefined;
  const tool_input = isObject(input.tool_input) ? input.tool_input : {};
  return {...texts, hook_event_name, session_id, cwd, tool_input};
}

export type Payload = NonNullable<ReturnType<typeof readPayload>>;

const commandOf = ({tool_input: {command}}: Payload) => (typeof command === 'string' ? command : '');

/** The facts in one hook's payload. With `askOf` this is the allowlist: nothing else is ever stored. */
export function factsOf(payload: Payload, {atMs, settings}: HookCall): Facts {
  const keep = (line: string) => (settings.privacy === 'strict' ? '' : line);
  if (payload.tool_name === 'Bash' && payload.hook_event_name === 'PreToolUse') {
    const command = commandOf(payload);
    const risks = settings.alerts.events.riskyCommand ? listRisks(command, settings.approvals.risks) : [];
    const line = [risks.join(', '), keep(command)].filter(Boolean).join(': ');
    return risks.length > 0 ? {riskyCommand: {atMs, text: cleanLine(line)}} : {};
  }
  // A subagent's hooks carry its parent's session, and say nothing of the parent's turn.
  if (payload.agent_id) return {};
  const turn = {atMs, turnId: payload.turn_id ?? ''};
  switch (payload.hook_event_name) {
    case 'UserPromptSubmit':
      return {prompt: turn};
    case 'Stop':
      return {stop: {...turn, text: keep(summarizeMessage(payload.last_assistant_message ?? ''))}};
    case 'Interrupt':
      return {interrupt: turn};
    case 'PreCompact':
      return {compactStart: {...turn, manual: payload.trigger === 'manual'}};
    case 'PostCompact':
      return {compactEnd: {atMs}};
    case 'SessionEnd':
      return {end: {atMs}};
    default:
      return {};
  }
}

/** What this hook sees Codex about to ask, if anything. */
export function askOf(payload: Payload, {atMs, settings}: HookCall): Ask | undefined {
  const tool = payload.tool_name ?? '';
  const kind = kindOf(payload.hook_event_name, tool);
  if (!kind) return undefined;
  const threadId = payload.agent_id ?? payload.session_id;
  const callId = payload.tool_use_id ?? null;
  const subject = subjectOf(commandOf(payload));
  const requestId = requestIdOf(threadId, callId ?? `${subject} ${atMs}`);
  const request = {
    ...requestOf(describe(tool, payload.tool_input), requestId, atMs),
    subagent: payload.agent_id ? cleanLine(payload.agent_type ?? 'default', 80) : null,
  };
  return {
    kind,
    threadId,
    rootId: payload.session_id,
    turnId: payload.turn_id ?? '',
    callId,
    subject,
    request: settings.privacy === 'strict' ? concealRequest(request) : request,
  };
}

function kindOf(event: string, tool: string): Ask['kind'] | undefined {
  if (event === 'PermissionRequest') return 'approval';
  if (event !== 'PreToolUse') return undefined;
  return tool === 'apply_patch' ? 'draft' : QUESTION_TOOLS.get(tool);
}
