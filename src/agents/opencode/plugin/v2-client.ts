import type {ConversationItem} from '../../../core/conversation.ts';
import {isObject} from '../../../core/json.ts';
import {createNote, createTextItems, NOTES} from '../../shared/conversation.ts';
import {guard} from '../../shared/plugin/guard.ts';
import {type EventContent, isUndone, type ModelRef, type OpenCodeTokens} from '../model/events.ts';
import {toToolItem} from '../model/tools.ts';
import {
  createV2Translator,
  describeV2Session,
  toV2FormDialog,
  toV2PermissionDialog,
  type V2Event,
  type V2Form,
  type V2Permission,
  type V2Session,
} from '../model/v2-events.ts';
import type {Client} from './client.ts';

type Call<Result = unknown> = (input?: object) => Promise<Result>;

type Content =
  | {type: 'text' | 'reasoning'; text: string}
  | {
      type: 'tool';
      id: string;
      name: string;
      state: {
        status: string;
        input: unknown;
        metadata?: {files?: {file: string; additions: number; deletions: number}[]};
      };
    };

type StoredMessage = {id: string} & (
  | {type: 'user'; text: string}
  | {
      type: 'assistant';
      agent: string;
      model: ModelRef;
      tokens?: OpenCodeTokens;
      content: Content[];
      error?: {type: string; message: string};
    }
  | {type: 'compaction'; status: string}
  | {type: 'idle'}
);

/** The part of OpenCode 2's plugin interface that we use. */
export interface V2Context {
  location?: {directory: string};
  data: {
    listen(handler: (event: {details: V2Event}) => void): () => void;
    location: {model: {list(): (ModelRef & {limit: {context: number}})[] | undefined}};
  };
  ui: {router: {current(): {type: string; sessionID?: string}; navigate(route: object): void}};
  client: {
    session: {
      get: Call<V2Session>;
      active: Call<object>;
      prompt: Call;
      interrupt: Call;
      form: {list: Call<V2Form[]>; reply: Call; cancel: Call};
    };
    permission: {list: Call<V2Permission[]>; reply: Call};
    message: {list: Call<{data: StoredMessage[]; cursor: {next?: string}}>};
  };
}

const MAX_PAGE_SIZE = 200;

export function createV2Client(context: V2Context): Client {
  /** The newest first. */
  async function readStored(sessionID: string, count: number, cursor?: string): Promise<StoredMessage[]> {
    const limit = Math.min(count, MAX_PAGE_SIZE);
    const page = await context.client.message.list({
      sessionID,
      limit,
      ...(cursor ? {cursor} : {order: 'desc'}),
    });
    const next = count > limit && page.data.length === limit && page.cursor.next;
    return next ? [...page.data, ...(await readStored(sessionID, count - limit, next))] : page.data;
  }

  return {
    majorVersion: 2,
    cwd: () => context.location?.directory ?? process.cwd(),
    listen({onEvents, onReconnect, usage}) {
      const translate = createV2Translator();
      return context.data.listen(
        guard(({details}) => {
          usage.recordV2(details);
          if (details.type === 'server.connected') onReconnect();
          else onEvents(translate(details, Date.now()));
        }),
      );
    },
    findShownSession() {
      const {type, sessionID} = context.ui.router.current();
      return type === 'home' ? null : sessionID;
    },
    showSession: (sessionID) => context.ui.router.navigate({type: 'session', sessionID}),
    findContextWindow: ({providerID, id}) =>
      context.data.location.model.list()?.find((model) => model.providerID === providerID && model.id === id)
        ?.limit.context,
    listRunningSessions: async () => Object.keys(await context.client.session.active()),
    async loadSession(sessionID) {
      const [session, permissions, forms, messages] = await Promise.all([
        context.client.session.get({sessionID}),
        context.client.permission.list({sessionID}),
        context.client.session.form.list({sessionID}),
        readStored(sessionID, 8),
      ]);
      return {
        described: describeV2Session(session),
        lastStep: messages.toReversed().flatMap(toStepEvents),
        dialogs: [...permissions.map(toV2PermissionDialog), ...forms.map(toV2FormDialog)],
      };
    },
    async readMessages(sessionID, count, cwd) {
      const {revert} = await context.client.session.get({sessionID});
      const messages = await readStored(sessionID, count);
      return messages.map((message) => (isUndone(message.id, revert) ? [] : toV2Items(message, cwd)));
    },
    answerPermission: (sessionID, requestID, decision, message) =>
      context.client.permission.reply({sessionID, requestID, decision, message}),
    answerQuestions(sessionID, {id: formID, questions}, replies) {
      const answer = Object.fromEntries(
        questions.map(({key, multiple}, index) => [key, multiple ? replies[index] : replies[index]?.[0]]),
      );
      return context.client.session.form.reply({sessionID, formID, answer});
    },
    dismiss: (sessionID, formID) => context.client.session.form.cancel({sessionID, formID}),
    prompt: (sessionID, text) => context.client.session.prompt({sessionID, text}),
    interrupt: (sessionID) => context.client.session.interrupt({sessionID}),
  };
}

/** A call's input is a piece of text while the model still writes it. */
const toCall = ({name, state}: Content & {type: 'tool'}) => ({
  tool: name,
  input: isObject(state.input) ? state.input : {},
});

function toStepEvents(message: StoredMessage): EventContent[] {
  if (message.type !== 'assistant') return [];
  const {model, agent, tokens, content} = message;
  const calls = content.flatMap((each): EventContent[] =>
    each.type === 'tool' && each.state.status === 'running'
      ? [{type: 'callStarted', callId: each.id, ...toCall(each)}]
      : [],
  );
  return [
    {type: 'stepStarted', model, agent},
    ...(tokens ? [{type: 'tokensCounted', tokens} as const] : []),
    ...calls,
  ];
}

export function toV2Items(message: StoredMessage, cwd: string): ConversationItem[] {
  if (message.type === 'user') return createTextItems('prompt', message.text);
  if (message.type === 'compaction')
    return message.status === 'completed' ? [createNote(NOTES.compacted)] : [];
  if (message.type !== 'assistant') return [];
  const {content, error} = message;
  const items = content.flatMap((each) => {
    if (each.type !== 'tool') return each.type === 'text' ? createTextItems('message', each.text) : [];
    const {status, metadata} = each.state;
    const files = Array.isArray(metadata?.files) ? metadata.files.filter(({file}) => file) : [];
    const changes = files.map(({file: path, additions: added, deletions: removed}) => ({
      path,
      added,
      removed,
    }));
    return toToolItem(toCall(each), status, changes, cwd);
  });
  if (!error) return items;
  return [
    ...items,
    error.type === 'aborted' ? createNote(NOTES.interrupted) : createNote(error.message, true),
  ];
}
