import type {Readable, Writable} from 'node:stream';
import {startingAgent} from '../../agents/started-by.ts';
import type {Board} from '../../core/board.ts';
import {messageOf, UserError} from '../../core/errors.ts';
import {changeBetween} from '../model/changes.ts';
import {lineSplitter} from '../model/lines.ts';
import {
  encodeLine,
  openLine,
  type ClientMessage,
  clientMessageSchema,
  type RemoteOutcome,
  type ServerMessage,
  STREAM_HEARTBEAT_MS,
  STREAM_PACE,
  STREAM_VERSION,
} from '../model/protocol.ts';
import type {SharedBoard} from '../model/shared-session.ts';
import {cleanLine} from '../../core/text.ts';
import {SECOND_MS} from '../../core/time.ts';
import {endDelegation, delegateAlerts} from '../delegated-alerts.ts';
import {throttle} from '../../system/timing.ts';
import {takeAnswer, takeMark} from './handle.ts';
import {shareBoard} from './share.ts';

/** Writes this machine's sessions to `output`, and obeys the lines of `input`, until either closes. */
export async function serveStream(
  input: Readable,
  output: Writable,
  watchBoard: (onChange: (board: Board) => void) => {stop(): void},
): Promise<void> {
  const agent = startingAgent(process.env);
  const whyNoAnswers = agent && `${agent} started this stream, so it takes no answers.`;
  let board: Board;
  let shared: SharedBoard | undefined;

  /** Gives the time for which that line uses up the stream's pace. */
  function send(report: ServerMessage): number {
    const line = encodeLine(report);
    output.write(line);
    const {linesPerSecond, bytesPerSecond} = STREAM_PACE;
    return SECOND_MS * Math.max(1 / linesPerSecond, line.length / bytesPerSecond);
  }

  const reporter = throttle(() => {
    // Nothing piles up for a slow reader: it gets one change when it has caught up.
    if (output.writableNeedDrain) return 0;
    const before = shared;
    shared = shareBoard(board, whyNoAnswers);
    if (!before) return send({type: 'snapshot', atMs: Date.now(), ...shared});
    const change = changeBetween(before, shared);
    return change ? send({type: 'change', atMs: Date.now(), ...change}) : 0;
  });

  function obey(order: ClientMessage): void {
    if (order.type === 'answer') {
      let outcome: RemoteOutcome = 'refused';
      try {
        if (!agent) outcome = takeAnswer(board, order);
      } finally {
        send({type: 'result', atMs: Date.now(), request: order.request, outcome});
      }
    } else if (order.type !== 'claim') {
      takeMark(board, order);
    } else if (!agent && Object.keys(board.settings.hosts).length === 0) {
      // A machine with hosts is a desk itself: two that list each other would each alert in the wrong place.
      delegateAlerts();
    }
  }

  output.on('drain', () => reporter.ask()).on('error', (error) => input.destroy(error));
  const feed = watchBoard((next) => {
    board = next;
    reporter.ask();
  });
  const heartbeat = setInterval(() => {
    if (!output.writableNeedDrain) send({type: 'heartbeat', atMs: Date.now()});
  }, STREAM_HEARTBEAT_MS);

  try {
    await readOrders(input, obey);
  } finally {
    clearInterval(heartbeat);
    feed.stop();
    reporter.cancel();
    endDelegation();
  }
}

/** A line that cannot be obeyed is reported, and the next one is read. */
async function readOrders(input: Readable, obey: (order: ClientMessage) => void): Promise<void> {
  const split = lineSplitter();
  let number = 0;

  function take(line: string): void {
    number++;
    try {
      if (line.trim()) obey(parseOrder(line));
    } catch (error) {
      console.error(`bellboard: line ${number} of the input was ignored: ${messageOf(error)}`);
    }
  }

  for await (const piece of input.setEncoding('utf8')) split(piece as string).forEach(take);
  // The last line needs no line break. One that was cut off is no JSON.
  split('\n').forEach(take);
}

function parseOrder(line: string): ClientMessage {
  const opened = openLine(line.trim());
  if (opened?.version !== STREAM_VERSION)
    throw new UserError(
      `${cleanLine(line, 60)} is no JSON object with "version":${STREAM_VERSION} and a "type".`,
    );
  const {data, error} = clientMessageSchema.safeParse(opened);
  if (data) return data;
  throw new UserError(`its "${error.issues[0]?.path.join('.')}" is missing or wrong.`);
}
