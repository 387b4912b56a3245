import type {ConversationItem, FileChange} from '../../../core/conversation.ts';
import {createNote, createTextItems, NOTES} from '../../shared/conversation.ts';
import {guard} from '../../shared/plugin/guard.ts';
import {type EventContent, isUndone} from '../model/events.ts';
import {toToolItem} from '../model/tools.ts';
import {
  createV1Translator,
  describeV1Error,
  describeV1Session,
  toV1Dialog,
  translateV1Part,
  V1_EVENT_TYPES,
  type V1Event,
  type V1Message,
  type V1Part,
  type V1Request,
  type V1Session,
} from '../model/v1-events.ts';
import type {Client} from './client.ts';

type Call<Result = unknown> = (input: object, options: {throwOnError: true}) => Promise<{data: Result}>;
type StoredMessage = {info: V1Message; parts: V1Part[]};

/** The part of OpenCode 1's plugin interface that we use. */
export interface V1Api {
  event: {on(type: string, handler: (event: V1Event) => void): () => void};
  lifecycle: {onDispose(handler: () => void): void};
  route: {
    current: {name: string; params?: {sessionID?: string}};
    navigate(name: string, params: object): void;
  };
  state: {
    path: {directory: string};
    provider: {id: string; models: Record<string, {limit: {context: number}}>}[];
  };
  client: {
    session: {
      get: Call<V1Session>;
      status: Call<object>;
      messages: Call<StoredMessage[]>;
      promptAsync: Call;
      abort: Call;
    };
    permission: {list: Call<V1Request[]>; reply: Call};
    question: {list: Call<V1Request[]>; reply: Call; reject: Call};
  };
}

const THROW = {throwOnError: true} as const;

export function createV1Client(api: V1Api): Client {
  const readStored = async (sessionID: string, limit: number) =>
    (await api.client.session.messages({sessionID, limit}, THROW)).data;
  return {
    majorVersion: 1,
    cwd: () => api.state.path.directory || process.cwd(),
    listen({onEvents, onReconnect, usage}) {
      const translate = createV1Translator();
      const handle = guard((event: V1Event) => {
        usage.recordV1(event);
        if (event.type === 'server.instance.disposed') onReconnect();
        else onEvents(translate(event, Date.now()));
      });
      const stops = V1_EVENT_TYPES.map((type) => api.event.on(type, handle));
      return () => stops.forEach((stop) => stop());
    },
    findShownSession() {
      const {name, params} = api.route.current;
      // With `--continue`, the route has this id until the last session is known.
      if (name === 'home' || params?.sessionID === 'dummy') return null;
      return name === 'session' ? params?.sessionID : undefined;
    },
    showSession: (sessionID) => api.route.navigate('session', {sessionID}),
    findContextWindow: ({providerID, id}) =>
      api.state.provider.find((provider) => provider.id === providerID)?.models[id]?.limit.context,
    listRunningSessions: async () => Object.keys((await api.client.session.status({}, THROW)).data),
    async loadSession(sessionID) {
      const [session, permissions, questions, messages] = await Promise.all([
        api.client.session.get({sessionID}, THROW),
        api.client.permission.list({}, THROW),
        api.client.question.list({}, THROW),
        readStored(sessionID, 3),
      ]);
      const requests = [...permissions.data, ...questions.data].filter(
        (each) => each.sessionID === sessionID,
      );
      return {
        described: describeV1Session(session.data),
        lastStep: messages.flatMap(toStepEvents),
        dialogs: requests.map(toV1Dialog),
      };
    },
    async readMessages(sessionID, count, cwd) {
      const {revert} = (await api.client.session.get({sessionID}, THROW)).data;
      const messages = (await readStored(sessionID, count)).toReversed();
      return messages.map((message) => (isUndone(message.info.id, revert) ? [] : toV1Items(message, cwd)));
    },
    answerPermission: (_sessionID, requestID, reply, message) =>
      api.client.permission.reply({requestID, reply, message}, THROW),
    answerQuestions: (_sessionID, {id: requestID}, answers) =>
      api.client.question.reply({requestID, answers}, THROW),
    dismiss: (_sessionID, requestID) => api.client.question.reject({requestID}, THROW),
    async prompt(sessionID, text) {
      // Without these, OpenCode would take its default agent, and so leave plan mode.
      const {agent, model} = (await api.client.session.get({sessionID}, THROW)).data;
      const chosen = model && {
        model: {providerID: model.providerID, modelID: model.id},
        variant: model.variant,
      };
      return api.client.session.promptAsync(
        {sessionID, agent, ...chosen, parts: [{type: 'text', text}]},
        THROW,
      );
    },
    interrupt: (sessionID) => api.client.session.abort({sessionID}, THROW),
  };
}

function toStepEvents({info, parts}: StoredMessage): EventContent[] {
  if (info.role !== 'assistant' || info.summary) return [];
  const model = {providerID: info.providerID, id: info.modelID};
  return [
    {type: 'stepStarted', model, agent: info.agent},
    {type: 'tokensCounted', tokens: info.tokens},
    ...parts.flatMap(translateV1Part),
  ];
}

export function toV1Items({info, parts}: StoredMessage, cwd: string): ConversationItem[] {
  if (info.role === 'user')
    return createTextItems(
      'prompt',
      parts.flatMap((part) => (part.type === 'text' && !part.synthetic ? part.text : [])).join('\n'),
    );
  const {summary, error} = info;
  if (summary && !error) return info.finish ? [createNote(NOTES.compacted)] : [];
  const items = parts.flatMap((part) => {
    if (part.type === 'text') return createTextItems('message', part.text);
    if (part.type !== 'tool') return [];
    const {status, input, metadata = {}} = part.state;
    return toToolItem({tool: part.tool, input}, status, listChanges(metadata), cwd);
  });
  if (!error) return items;
  const isAbort = error.name === 'MessageAbortedError';
  return [...items, isAbort ? createNote(NOTES.interrupted) : createNote(describeV1Error(error), true)];
}

/** An edit has `filediff`, and a patch has `files`. */
function listChanges({filediff, files = filediff ? [filediff] : []}: Record<string, unknown>): FileChange[] {
  const diffs = Array.isArray(files)
    ? (files as {file?: string; filePath?: string; additions: number; deletions: number}[])
    : [];
  return diffs.flatMap(({filePath, file: path = filePath, additions: added, deletions: removed}) =>
    path ? {path, added, removed} : [],
  );
}
