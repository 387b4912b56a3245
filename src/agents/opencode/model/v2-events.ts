// Translates the events of OpenCode 2. Each terminal gets those of every session in the service.
import type {
  Dialog,
  EventContent,
  ModelRef,
  OpenCodeEvent,
  OpenCodeTokens,
  Revert,
  ToolInput,
} from './events.ts';

export interface V2Session {
  parentID?: string;
  location?: {directory: string};
  title?: string;
  agent?: string;
  model?: ModelRef;
  revert?: Revert;
}

export interface V2Permission {
  id: string;
  action: string;
  resources: string[];
  save?: string[];
  metadata?: {files?: {patch: string}[]};
  source?: {id?: string};
}

export interface V2Form {
  id: string;
  sessionID: string;
  title: string;
  metadata?: {kind?: string};
  fields: {
    key: string;
    type: string;
    title?: string;
    description?: string;
    custom?: boolean;
    options?: {label: string; description?: string}[];
  }[];
}

interface V2Data {
  'session.created': V2Session;
  'session.renamed': V2Session;
  'session.moved': V2Session;
  'session.model.selected': V2Session;
  'session.agent.selected': V2Session;
  'session.inbox.enqueued': {item: {type: string; payload?: {text?: string}}};
  'session.execution.failed': {error: {message: string}};
  'session.step.started': {model: ModelRef; agent: string};
  'session.step.ended': {tokens: OpenCodeTokens};
  'session.text.ended': {text: string};
  'session.tool.input.started': {id: string; name: string};
  'session.tool.called': {id: string; input: ToolInput};
  'session.tool.success': {id: string; metadata?: {exit?: unknown}};
  'session.tool.failed': {id: string};
  'session.retry.scheduled': {at: number; error: {message: string}};
  'permission.asked': V2Permission;
  'permission.replied': {requestID: string};
  'form.created': {form: V2Form};
  'form.replied': {id: string};
  'form.cancelled': {id: string};
  'shell.created': {info: {id: string; command: string; metadata?: {background?: boolean}}};
  'shell.exited': {id: string};
}

export interface V2Event {
  id?: string;
  type: string;
  created?: number;
  data?: {
    id?: string;
    sessionID?: string;
    form?: V2Form;
    info?: {id: string; metadata?: {sessionID?: string}};
  };
}

/** The events whose type says everything. */
const PLAIN_EVENTS = new Map<string, EventContent>([
  ['session.deleted', {type: 'deleted'}],
  ['session.viewed', {type: 'viewed'}],
  ['session.revert.staged', {type: 'undone'}],
  // After `/redo` the conversation must be read again, as it is after any event.
  ['session.revert.cleared', {type: 'described'}],
  ['session.inbox.delivered', {type: 'promptTaken'}],
  ['session.execution.started', {type: 'turnStarted'}],
  ['session.execution.succeeded', {type: 'turnEnded', outcome: 'done'}],
  // Its reason is `shutdown` after a denial too.
  ['session.execution.interrupted', {type: 'turnEnded', outcome: 'interrupted'}],
  ['session.compaction.started', {type: 'compactionStarted'}],
  ['session.compaction.ended', {type: 'compactionEnded'}],
]);

export function describeV2Session({parentID, location: place, title, agent, model}: V2Session): EventContent {
  return {type: 'described', parentId: parentID, cwd: place?.directory, title, agent, model};
}

export function toV2PermissionDialog({
  id,
  action,
  resources,
  save = [],
  metadata,
  source,
}: V2Permission): Dialog {
  const diff = metadata?.files?.map(({patch}) => patch).join('\n');
  return {id, callId: source?.id, kind: 'permission', action, resources, alwaysPatterns: save, diff};
}

export function toV2FormDialog({id, title, metadata, fields}: V2Form): Dialog {
  if (metadata?.kind !== 'question') return {id, kind: 'form', title};
  const questions = fields.map(
    ({key, type, title: header = '', description: text = '', options = [], custom}) => ({
      key,
      text,
      header,
      options: options.map(({label, description = ''}) => ({label, description})),
      multiple: type === 'multiselect',
      takesText: custom === true || options.length === 0,
    }),
  );
  return {id, kind: 'question', questions};
}

export function createV2Translator(): (event: V2Event, nowMs: number) => OpenCodeEvent[] {
  /** By call id. Only the first event of a call names its tool. */
  const tools = new Map<string, string>();
  /** By command id. The event for a command's end does not name its session. */
  const commandSessions = new Map<string, string>();

  const translators: {
    [Type in keyof V2Data]: (data: V2Data[Type], sessionId: string) => EventContent | undefined;
  } = {
    'session.created': (session) => ({...describeV2Session(session), isNew: true}),
    'session.renamed': describeV2Session,
    'session.moved': describeV2Session,
    'session.model.selected': describeV2Session,
    'session.agent.selected': describeV2Session,
    'session.inbox.enqueued': ({item}) =>
      item.type === 'user' ? {type: 'prompted', text: item.payload?.text} : undefined,
    'session.execution.failed': ({error}) => ({type: 'turnEnded', outcome: 'error', error: error.message}),
    'session.step.started': ({model, agent}) => ({type: 'stepStarted', model, agent}),
    'session.step.ended': ({tokens}) => ({type: 'tokensCounted', tokens}),
    'session.text.ended': ({text}) => ({type: 'said', text}),
    'session.tool.input.started': ({id, name}, sessionId) => void tools.set(sessionId + id, name),
    'session.tool.called': ({id, input}, sessionId) => {
      const tool = tools.get(sessionId + id);
      tools.delete(sessionId + id);
      return tool ? {type: 'callStarted', callId: id, tool, input} : undefined;
    },
    'session.tool.success': ({id, metadata}) => ({
      type: 'callEnded',
      callId: id,
      isCompleted: true,
      exitCode: metadata?.exit,
    }),
    'session.tool.failed': ({id}) => ({type: 'callEnded', callId: id, isCompleted: false}),
    'session.retry.scheduled': ({at, error}) => ({type: 'retrying', error: error.message, retryAtMs: at}),
    'permission.asked': (permission) => ({type: 'dialogOpened', dialog: toV2PermissionDialog(permission)}),
    'permission.replied': ({requestID}) => ({type: 'dialogClosed', dialogId: requestID}),
    'form.created': ({form}) => ({type: 'dialogOpened', dialog: toV2FormDialog(form)}),
    'form.replied': ({id}) => ({type: 'dialogClosed', dialogId: id}),
    'form.cancelled': ({id}) => ({type: 'dialogClosed', dialogId: id}),
    'shell.created': ({info: {id, command, metadata}}, sessionId) => {
      // Only a command that the user typed has this mark, and no turn follows it.
      if (metadata?.background) return undefined;
      commandSessions.set(id, sessionId);
      return {type: 'commandStarted', commandId: id, command};
    },
    'shell.exited': ({id}) => {
      commandSessions.delete(id);
      return {type: 'commandEnded', commandId: id};
    },
  };

  return ({type, data, created}, nowMs) => {
    const sessionId =
      data?.sessionID ??
      data?.form?.sessionID ??
      data?.info?.metadata?.sessionID ??
      commandSessions.get(data?.id ?? '');
    if (!sessionId) return [];
    const content = PLAIN_EVENTS.get(type) ?? translators[type as keyof V2Data]?.(data as never, sessionId);
    // Events arrive in batches, so only the service's times give their order. A dialog opens when it arrives.
    const atMs = content?.type === 'dialogOpened' ? nowMs : Math.min(created ?? nowMs, nowMs);
    return content ? [{...content, sessionId, atMs}] : [];
  };
}
