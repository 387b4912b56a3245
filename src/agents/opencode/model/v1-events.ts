// Translates the events of OpenCode 1.
import type {
  Dialog,
  EventContent,
  ModelRef,
  OpenCodeEvent,
  Outcome,
  OpenCodeTokens,
  Revert,
  ToolInput,
} from './events.ts';

export interface V1Session {
  parentID?: string;
  directory: string;
  title: string;
  agent?: string;
  model?: ModelRef;
  time: {created: number};
  revert?: Revert;
}

interface V1Error {
  name: string;
  data?: {message?: string};
}

export type V1Message = {id: string; agent: string; time: {created: number; completed?: number}} & (
  | {role: 'user'; model: {providerID: string; modelID: string; variant?: string}}
  | {
      role: 'assistant';
      providerID: string;
      modelID: string;
      tokens: OpenCodeTokens;
      finish?: string;
      summary?: boolean;
      error?: V1Error;
    }
);

export type V1Part =
  /** A prompt's text has no times. */
  | {type: 'text'; text: string; synthetic?: boolean; time?: {end?: number}}
  | {
      type: 'tool';
      tool: string;
      callID: string;
      state: {status: string; input: ToolInput; metadata?: Record<string, unknown>};
    }
  | {type: 'step-start'};

export type V1Request = {id: string; sessionID: string; tool?: {callID: string}} & (
  | {permission: string; patterns: string[]; always: string[]; metadata: {command?: string; diff?: string}}
  | {
      questions: {
        question: string;
        header: string;
        options: {label: string; description: string}[];
        multiple?: boolean;
        custom?: boolean;
      }[];
    }
);

export type V1Event = {properties: {sessionID?: string}} & (
  | {type: 'session.created' | 'session.updated'; properties: {info: V1Session}}
  | {type: 'session.deleted' | 'session.compacted' | 'server.instance.disposed'}
  | {
      type: 'session.status';
      properties: {status: {type: 'idle' | 'busy'} | {type: 'retry'; message: string; next: number}};
    }
  | {type: 'session.error'; properties: {error?: V1Error}}
  | {type: 'message.updated'; properties: {info: V1Message}}
  | {type: 'message.part.updated'; properties: {part: V1Part}}
  | {type: 'permission.asked' | 'question.asked'; properties: V1Request}
  | {
      type: 'permission.replied' | 'question.replied' | 'question.rejected';
      properties: {requestID: string; reply?: string};
    }
);

export const V1_EVENT_TYPES = [
  'session.created',
  'session.updated',
  'session.deleted',
  'session.compacted',
  'session.status',
  'session.error',
  'message.updated',
  'message.part.updated',
  'permission.asked',
  'permission.replied',
  'question.asked',
  'question.replied',
  'question.rejected',
  'server.instance.disposed',
];

export function describeV1Session(
  {parentID, directory, title, agent, model, time}: V1Session,
  isNew = false,
): EventContent {
  // OpenCode uses this title until the model has written one.
  const hasTitle = !/^(?:New|Child) session - \d{4}-/.test(title);
  return {
    type: 'described',
    isNew,
    createdAtMs: time.created,
    parentId: parentID,
    cwd: directory,
    title: hasTitle ? title : undefined,
    agent,
    model,
  };
}

export function toV1Dialog(request: V1Request): Dialog {
  const ids = {id: request.id, callId: request.tool?.callID};
  if ('permission' in request) {
    const {permission: action, patterns: resources, always: alwaysPatterns, metadata} = request;
    const {command, diff} = metadata;
    return {...ids, kind: 'permission', action, resources, alwaysPatterns, command, diff};
  }
  const questions = request.questions.map(
    ({question: text, header, options, multiple = false, custom = true}, index) => ({
      key: String(index),
      text,
      header,
      options,
      multiple,
      takesText: custom,
    }),
  );
  return {...ids, kind: 'question', questions};
}

export function translateV1Part(part: V1Part): EventContent[] {
  if (part.type === 'text') return part.time?.end ? [{type: 'said', text: part.text}] : [];
  if (part.type !== 'tool' || part.state.status === 'pending') return [];
  const {tool, callID: callId, state} = part;
  return state.status === 'running'
    ? [{type: 'callStarted', callId, tool, input: state.input}]
    : [
        {
          type: 'callEnded',
          callId,
          isCompleted: state.status === 'completed',
          exitCode: state.metadata?.exit,
        },
      ];
}

export const describeV1Error = ({name, data}: V1Error) => data?.message ?? name;

interface V1Turn {
  /** The assistant's message that is being written, and the event that started it. */
  step?: {messageId: string; started: EventContent};
  /** Undefined until the step has finished, failed or was denied. */
  end?: {outcome: Outcome; error?: string};
  isRetrying?: boolean;
}

/** OpenCode 1 says `idle` however a turn ended, so the translator remembers how the last step went. */
export function createV1Translator(): (event: V1Event, nowMs: number) => OpenCodeEvent[] {
  const turns = new Map<string, V1Turn>();

  function translateReply(message: V1Message & {role: 'assistant'}, turn: V1Turn): EventContent[] {
    if (message.summary) return message.time.completed ? [] : [{type: 'compactionStarted'}];
    const events: EventContent[] = [{type: 'tokensCounted', tokens: message.tokens}];
    if (message.id !== turn.step?.messageId && !message.time.completed) {
      const model = {providerID: message.providerID, id: message.modelID};
      turn.step = {messageId: message.id, started: {type: 'stepStarted', model, agent: message.agent}};
      turn.end = undefined;
      events.push(turn.step.started, {type: 'promptTaken'});
    }
    if (message.finish && message.finish !== 'tool-calls') turn.end ??= {outcome: 'done'};
    return events;
  }

  function translate(event: V1Event, sessionId: string): EventContent[] {
    const turn = turns.get(sessionId);
    switch (event.type) {
      case 'session.created':
      case 'session.updated': {
        const described = describeV1Session(event.properties.info, event.type === 'session.created');
        return event.properties.info.revert ? [described, {type: 'undone'}] : [described];
      }
      case 'session.deleted':
        return [{type: 'deleted'}];
      case 'session.compacted':
        return [{type: 'compactionEnded'}];
      case 'session.status': {
        const {status} = event.properties;
        if (status.type === 'idle') {
          turns.delete(sessionId);
          return [{type: 'turnEnded', outcome: 'interrupted', ...turn?.end}];
        }
        turns.set(sessionId, {...turn, isRetrying: status.type === 'retry'});
        if (status.type === 'retry')
          return [{type: 'retrying', error: status.message, retryAtMs: status.next}];
        return [turn?.isRetrying && turn.step ? turn.step.started : {type: 'turnStarted'}];
      }
      case 'session.error': {
        const {error = {name: 'Unknown error'}} = event.properties;
        const isAbort = error.name === 'MessageAbortedError';
        const end = {outcome: isAbort ? 'interrupted' : 'error', error: describeV1Error(error)} as const;
        // A turn can go on after an error, as it does with a compaction when the context was too long.
        if (turn) turn.end = end;
        return turn ? [] : [{type: 'turnEnded', ...end}];
      }
      case 'message.updated': {
        const {info} = event.properties;
        if (info.role === 'user') return [{type: 'prompted'}];
        return turn ? translateReply(info, turn) : [];
      }
      case 'message.part.updated': {
        const {part} = event.properties;
        const isPrompt = part.type === 'text' && !part.time && !part.synthetic;
        return isPrompt ? [{type: 'promptWritten', text: part.text}] : translateV1Part(part);
      }
      case 'permission.asked':
      case 'question.asked':
        return [{type: 'dialogOpened', dialog: toV1Dialog(event.properties)}];
      case 'permission.replied':
      case 'question.replied':
      case 'question.rejected':
        if (turn && (event.type === 'question.rejected' || event.properties.reply === 'reject'))
          turn.end = {outcome: 'interrupted'};
        return [{type: 'dialogClosed', dialogId: event.properties.requestID}];
      case 'server.instance.disposed':
        return [];
    }
  }

  return (event, nowMs) => {
    const sessionId = event.properties.sessionID;
    // A prompt's message is announced again during and after its turn.
    const message = event.type === 'message.updated' ? event.properties.info : undefined;
    const atMs = message?.role === 'user' ? message.time.created : nowMs;
    return sessionId ? translate(event, sessionId).map((content) => ({...content, sessionId, atMs})) : [];
  };
}
