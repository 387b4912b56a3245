import type {Readable, Writable} from 'node:stream';
import {findStartingAgent} from '../../agents/registry.ts';
import type {Board} from '../../core/board.ts';
import {messageOf, UserError} from '../../core/errors.ts';
import {
  diffBoards,
  encodeLine,
  createStreamSplitter,
  parseEnvelope,
  type ClientMessage,
  clientMessageSchema,
  type RemoteOutcome,
  type ServerMessage,
  STREAM_HEARTBEAT_MS,
  STREAM_RATE,
  STREAM_VERSION,
} from '../model/protocol.ts';
import type {SharedBoard} from '../model/shared-session.ts';
import {isLocal} from '../../core/session.ts';
import {cleanLine} from '../../core/text.ts';
import {SECOND_MS} from '../../core/time.ts';
import {endDelegation, delegateAlerts} from '../delegated-alerts.ts';
import {throttle} from '../../system/timing.ts';
import {sendAnswer} from '../../approvals/answers.ts';
import {markSeen, muteFlags} from '../../store/user-flags.ts';
import {createConversationServer, type WatchConversation} from './conversations.ts';
import {createReplyServer} from './replies.ts';
import {shareBoard} from './share.ts';

/** Writes this machine's sessions to `output`, and handles the messages of `input`, until either closes. */
export async function serveStream(
  input: Readable,
  output: Writable,
  watchBoard: (onChange: (board: Board) => void) => {stop(): void},
  watchConversation: WatchConversation,
): Promise<void> {
  const agent = findStartingAgent(process.env);
  const whyNoAnswers = agent && `${agent} started this stream, so it takes no answers, replies or stops.`;
  let board: Board;
  let shared: SharedBoard | undefined;

  /** Returns how many milliseconds to wait after this message in order to stay below `STREAM_RATE`. */
  function send(message: ServerMessage): number {
    const line = encodeLine(message);
    output.write(line);
    const {linesPerSecond, bytesPerSecond} = STREAM_RATE;
    return SECOND_MS * Math.max(1 / linesPerSecond, line.length / bytesPerSecond);
  }

  const sender = throttle(() => {
    // Nothing piles up for a slow reader: it gets one change when it has caught up.
    if (output.writableNeedDrain) return 0;
    const before = shared;
    shared = shareBoard(board, whyNoAnswers);
    if (!before) return send({type: 'snapshot', atMs: Date.now(), ...shared});
    const change = diffBoards(before, shared);
    return change ? send({type: 'change', atMs: Date.now(), ...change}) : 0;
  });

  const replies = createReplyServer(send, whyNoAnswers);
  const conversations = createConversationServer(output, send, watchConversation);

  function handle(message: ClientMessage): void {
    if (message.type === 'answer') {
      let outcome: RemoteOutcome = 'refused';
      try {
        if (!agent) outcome = handleAnswer(board, message);
      } finally {
        send({type: 'result', atMs: Date.now(), request: message.request, outcome});
      }
    } else if (message.type === 'reply') {
      replies.receive(board, message);
    } else if (message.type === 'watch') {
      conversations.watch(board, message);
    } else if (message.type === 'unwatch') {
      conversations.unwatch(message.id);
    } else if (message.type !== 'claim') {
      handleFlag(board, message);
    } else if (!agent && Object.keys(board.settings.hosts).length === 0) {
      // A machine with hosts is a client too. Two that list each other would each alert on the wrong machine.
      delegateAlerts();
    }
  }

  output.on('drain', () => sender.ask()).on('error', (error) => input.destroy(error));
  const watcher = watchBoard((next) => {
    board = next;
    replies.reportReceipts(board);
    conversations.update(board);
    sender.ask();
  });
  const heartbeat = setInterval(() => {
    if (!output.writableNeedDrain) send({type: 'heartbeat', atMs: Date.now()});
  }, STREAM_HEARTBEAT_MS);

  try {
    await readMessages(input, handle);
  } finally {
    clearInterval(heartbeat);
    watcher.stop();
    sender.cancel();
    conversations.stop();
    endDelegation();
  }
}

/** A line that cannot be handled is reported on standard error, and the next one is read. */
async function readMessages(input: Readable, handle: (message: ClientMessage) => void): Promise<void> {
  const split = createStreamSplitter();
  let number = 0;

  function take(line: string): void {
    number++;
    try {
      if (line.trim()) handle(parseClientMessage(line));
    } catch (error) {
      console.error(`bellboard: line ${number} of the input was ignored: ${messageOf(error)}`);
    }
  }

  for await (const chunk of input.setEncoding('utf8')) split(chunk as string).forEach(take);
  // The last line needs no line break. A line that was cut off is rejected as invalid JSON.
  split('\n').forEach(take);
}

function parseClientMessage(line: string): ClientMessage {
  const envelope = parseEnvelope(line.trim());
  if (envelope?.version !== STREAM_VERSION)
    throw new UserError(
      `${cleanLine(line, 60)} is not a JSON object with "version":${STREAM_VERSION} and a "type".`,
    );
  const {data, error} = clientMessageSchema.safeParse(envelope);
  if (data) return data;
  throw new UserError(`its "${error.issues[0]?.path.join('.')}" is missing or wrong.`);
}

/** Passes an answer to the open request that it names. */
function handleAnswer(board: Board, message: Extract<ClientMessage, {type: 'answer'}>): RemoteOutcome {
  // The answer waited in a stalled connection, which the client has given up by now.
  if (Date.now() > (message.expiresAtMs ?? Infinity)) return 'late';
  for (const {label, requests} of board.sessions.filter(isLocal)) {
    const request = requests.find(({id}) => id === message.request);
    if (request) return sendAnswer(label, request, message.answer, 'stream');
  }
  return 'lost';
}

/** Mutes a local session or marks it seen. A session that has ended is skipped, and `seen` must name its episode. */
function handleFlag(board: Board, message: Extract<ClientMessage, {type: 'seen' | 'mute' | 'unmute'}>): void {
  const session = board.sessions.filter(isLocal).find(({id}) => id === message.session);
  if (!session) return;
  if (message.type === 'mute') muteFlags.write(session.id, {untilMs: message.untilMs});
  else if (message.type === 'unmute') muteFlags.remove(session.id);
  else if (message.episode === session.episode) markSeen(session, message.seen);
}
