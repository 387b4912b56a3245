import {SECOND_MS} from '../../core/time.ts';
import {explainVersion} from './explain.ts';
import {
  MAX_STREAM_BYTES,
  createStreamSplitter,
  parseEnvelope,
  parseServerMessage,
  type ServerMessage,
  STREAM_RATE,
  STREAM_VERSION,
} from './protocol.ts';

const MAX_LINES_AT_ONCE = 2000;
const GARBAGE = 'It sent a line that is not part of a bellboard stream.';
const FLOOD = 'It sent far more than a bellboard stream does.';

/** Reads what an untrusted host writes. Each method throws, with the reason, when the connection must end. */
export function createMessageReader() {
  const split = createStreamSplitter();
  const allowsBytes = createTokenBucket(2 * STREAM_RATE.bytesPerSecond, 3 * MAX_STREAM_BYTES);
  const allowsLines = createTokenBucket(2 * STREAM_RATE.linesPerSecond, MAX_LINES_AT_ONCE);
  let hasStarted = false;

  function count(chunk: string, nowMs: number): void {
    if (!allowsBytes(chunk.length, nowMs)) throw new Error(FLOOD);
  }

  function readLine(line: string): ServerMessage[] {
    // A shell's start-up files may print first, and need not end their last line.
    const envelope = parseEnvelope(hasStarted ? line : line.slice(line.indexOf('{')));
    if (!envelope && !hasStarted) return [];
    if (envelope && envelope.version !== STREAM_VERSION) throw new Error(explainVersion(envelope.version));
    const message = envelope && parseServerMessage(envelope);
    if (message === null) return [];
    // Skipping a bad line could miss a change, and the board would then show an outdated state.
    if (!message || hasStarted === (message.type === 'snapshot')) throw new Error(GARBAGE);
    hasStarted = true;
    return [message];
  }

  return {
    /** Counts other output, such as standard error, against the host's rate limit. */
    count,
    /** The messages that this chunk completes. A stream's first message is a snapshot. */
    read(chunk: string, nowMs: number): ServerMessage[] {
      count(chunk, nowMs);
      const lines = split(chunk);
      if (!allowsLines(lines.length, nowMs)) throw new Error(FLOOD);
      return lines.flatMap(readLine);
    },
  };
}

/**
 * Returns a function that spends an amount and says whether the limit allowed that: `perSecond` on average, and up to
 * `burst` at once.
 */
function createTokenBucket(perSecond: number, burst: number): (amount: number, nowMs: number) => boolean {
  let left = burst;
  let lastMs = -Infinity;
  return (amount, nowMs) => {
    left = Math.min(burst, left + ((nowMs - lastMs) / SECOND_MS) * perSecond) - amount;
    lastMs = nowMs;
    return left >= 0;
  };
}
