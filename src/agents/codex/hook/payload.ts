import {isObject, pickTexts} from '../../../core/json.ts';
import {concealRequest} from '../../../core/request.ts';
import {cleanLine, summarizeMessage} from '../../../core/text.ts';
import type {HookCall} from '../../agent.ts';
import {detectRiskyCommand, keepUnlessStrict, createRequest} from '../../shared/payload.ts';
import {describe, QUESTION_TOOLS, toRequestId, digestSubject} from '../requests/describe.ts';
import type {PendingRequest, HookEvents} from '../state/records.ts';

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

const readCommand = ({tool_input: {command}}: Payload) => (typeof command === 'string' ? command : '');

/** The events in one hook's payload. This and `toPendingRequest` are the allowlist of what is stored. */
export function toHookEvents(payload: Payload, {atMs, settings}: HookCall): HookEvents {
  if (payload.tool_name === 'Bash' && payload.hook_event_name === 'PreToolUse')
    return detectRiskyCommand(readCommand(payload), atMs, settings);
  // A subagent's hooks carry its parent's session, and say nothing of the parent's turn.
  if (payload.agent_id) return {};
  const turn = {atMs, turnId: payload.turn_id ?? ''};
  switch (payload.hook_event_name) {
    case 'UserPromptSubmit':
      return {prompt: turn};
    case 'Stop': {
      const message = summarizeMessage(payload.last_assistant_message ?? '');
      return {stop: {...turn, text: keepUnlessStrict(message, settings)}};
    }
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

/** The request that Codex is about to make, if this payload shows one. */
export function toPendingRequest(payload: Payload, {atMs, settings}: HookCall): PendingRequest | undefined {
  const tool = payload.tool_name ?? '';
  const kind = toRequestKind(payload.hook_event_name, tool);
  if (!kind) return undefined;
  const threadId = payload.agent_id ?? payload.session_id;
  const callId = payload.tool_use_id ?? null;
  const subject = digestSubject(readCommand(payload));
  const requestId = toRequestId(threadId, callId ?? `${subject} ${atMs}`);
  const request = {
    ...createRequest(describe(tool, payload.tool_input), requestId, atMs),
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

function toRequestKind(event: string, tool: string): PendingRequest['kind'] | undefined {
  if (event === 'PermissionRequest') return 'approval';
  if (event !== 'PreToolUse') return undefined;
  return tool === 'apply_patch' ? 'draft' : QUESTION_TOOLS.get(tool);
}
