import {isObject, pickTexts} from '../../../core/json.ts';
import type {Settings} from '../../../core/settings.ts';
import {cleanLine, summarizeMessage} from '../../../core/text.ts';
import type {HookEvents, Task} from '../state/hook-events.ts';
import {detectRiskyCommand, keepUnlessStrict} from '../../shared/payload.ts';

const TEXT_FIELDS = [
  'hook_event_name',
  'session_id',
  'transcript_path',
  'cwd',
  'prompt_id',
  'model',
  'session_title',
  'permission_mode',
  'source',
  'reason',
  'trigger',
  'prompt',
  'error',
  'last_assistant_message',
  'notification_type',
  'agent_id',
  'agent_type',
  'tool_name',
] as const;

/** A hook's input. A field that a later Claude Code reshapes reads as missing, so the rest of the event still counts. */
export function readPayload(input: unknown) {
  const texts = pickTexts(input, TEXT_FIELDS);
  const {session_id, transcript_path, cwd} = texts;
  if (!isObject(input) || !session_id || transcript_path === undefined || cwd === undefined) return undefined;
  const list = (name: string): unknown[] => (Array.isArray(input[name]) ? input[name] : []);
  return {
    ...texts,
    session_id,
    transcript_path,
    cwd,
    is_interrupt: input.is_interrupt === true,
    tool_input: isObject(input.tool_input) ? input.tool_input : undefined,
    permission_suggestions: list('permission_suggestions'),
    background_tasks: list('background_tasks').map((task) =>
      pickTexts(task, ['id', 'type', 'command', 'description']),
    ),
    session_crons: list('session_crons').map((timer) => pickTexts(timer, ['id'])),
  };
}

export type Payload = NonNullable<ReturnType<typeof readPayload>>;

const DIALOG_STATES: Record<string, 'approval' | 'question' | 'closed'> = {
  permission_prompt: 'approval',
  elicitation_dialog: 'question',
  elicitation_response: 'closed',
};

/** Whether an API error's code means that the account has run out. */
export const isLimit = (code: string | undefined): boolean =>
  code === 'rate_limit' || code === 'billing_error';

/** Whether a prompt was sent by a finished task, not typed by the user. */
export const isTaskNotice = (prompt: string): boolean => prompt.startsWith('<task-notification>');

/** The events in one hook's payload. This is the allowlist: what is not picked here is never stored. */
export function toHookEvents(payload: Payload, atMs: number, settings: Settings): HookEvents {
  const {hook_event_name: event, model, session_title: title, permission_mode: mode} = payload;
  // The end of the old conversation and the start of the new one arrive in either order.
  if (event === 'SessionEnd') {
    if (payload.reason === 'clear' || payload.reason === 'resume') return {};
    return {end: {atMs, conversationId: payload.session_id, isAbrupt: payload.reason === 'other'}};
  }
  if (payload.agent_id) return pickSubagentEvents(payload, atMs, settings);
  return {
    conversation: {atMs, id: payload.session_id, transcript: payload.transcript_path},
    ...(model && {model: {atMs, text: cleanLine(model)}}),
    ...(mode && {permissionMode: {atMs, mode: cleanLine(mode, 40)}}),
    ...(title && {title: {atMs, text: keepUnlessStrict(cleanLine(title), settings)}}),
    ...pickMainEvents(payload, atMs, settings),
  };
}

/** A subagent has errors and compactions of its own, during which its session goes on. */
function pickSubagentEvents(payload: Payload, atMs: number, settings: Settings): HookEvents {
  const {
    failure,
    compactStart: _start,
    compactEnd: _end,
    ...others
  } = pickMainEvents(payload, atMs, settings);
  return failure && !payload.agent_type ? {sideFailure: failure} : others;
}

function pickMainEvents(payload: Payload, atMs: number, settings: Settings): HookEvents {
  const message = keepUnlessStrict(summarizeMessage(payload.last_assistant_message ?? ''), settings);
  const command = typeof payload.tool_input?.command === 'string' ? payload.tool_input.command : '';
  const turn = {atMs, conversationId: payload.session_id, promptId: payload.prompt_id};
  const {events} = settings.alerts;
  switch (payload.hook_event_name) {
    case 'SessionStart':
      return payload.source === 'compact' ? {compactEnd: {atMs}} : {start: {atMs}};
    case 'UserPromptSubmit':
      return {prompt: turn, ...(!isTaskNotice(payload.prompt ?? '') && {userPrompt: {atMs}})};
    case 'Stop':
      return {stop: {...turn, text: message, tasks: listTasks(payload, atMs, settings)}};
    case 'StopFailure':
      return {
        failure: {...turn, text: message || cleanLine(payload.error ?? ''), limited: isLimit(payload.error)},
      };
    case 'PreCompact':
      return {compactStart: {atMs, manual: payload.trigger === 'manual'}};
    case 'PostCompact':
      return {compactEnd: {atMs}};
    case 'Notification': {
      const state = DIALOG_STATES[payload.notification_type ?? ''];
      return typeof state === 'string' ? {dialog: {atMs, state}} : {};
    }
    case 'PermissionRequest':
      return {asked: {atMs, isQuestion: payload.tool_name === 'AskUserQuestion'}};
    case 'PostToolUseFailure':
      return events.failedCommand && !payload.is_interrupt
        ? {commandFailed: {atMs, text: keepUnlessStrict(cleanLine(command), settings)}}
        : {};
    case 'PreToolUse':
      return detectRiskyCommand(command, atMs, settings);
    default:
      return {};
  }
}

function listTasks(payload: Payload, firstAtMs: number, settings: Settings): Task[] {
  // A teammate stays listed as running while it idles, so it says nothing about work in progress.
  const tasks = payload.background_tasks.filter(({type}) => !type?.includes('teammate'));
  const running = tasks.map(({id = '', type, command, description}): Task => {
    const kind = command === undefined && type !== 'shell' ? 'agent' : 'shell';
    const text = keepUnlessStrict(cleanLine(command ?? description ?? '', 120), settings);
    return {id, kind, text, firstAtMs};
  });
  const timer = {kind: 'timer', text: 'a scheduled wake-up', firstAtMs} as const;
  return [...running, ...payload.session_crons.map(({id = ''}) => ({id, ...timer}))];
}
