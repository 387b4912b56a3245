import {allowance} from './token-bucket.ts';
import {explainVersion} from './explain.ts';
import {lineSplitter} from './lines.ts';
import {
  MAX_STREAM_BYTES,
  openLine,
  readReport,
  type ServerMessage,
  STREAM_PACE,
  STREAM_VERSION,
} from './protocol.ts';

const MAX_LINES_AT_ONCE = 2000;
const GARBAGE = 'It sent a line that is no part of a bellboard stream.';
const FLOOD = 'It sent far more than a bellboard stream does.';

/** Reads what an untrusted host writes. Each method throws, with the reason, when the link must end. */
export interface ReportReader {
  /** The reports that this piece of the stream completes. The first of all is a snapshot. */
  read(piece: string, nowMs: number): ServerMessage[];
  /** Counts other output against the host's allowance. */
  count(piece: string, nowMs: number): void;
}

/** A reader for one connection. */
export function reportReader(): ReportReader {
  const split = lineSplitter();
  const allowsBytes = allowance(2 * STREAM_PACE.bytesPerSecond, 3 * MAX_STREAM_BYTES);
  const allowsLines = allowance(2 * STREAM_PACE.linesPerSecond, MAX_LINES_AT_ONCE);
  let hasStarted = false;

  function count(piece: string, nowMs: number): void {
    if (!allowsBytes(piece.length, nowMs)) throw new Error(FLOOD);
  }

  function readLine(line: string): ServerMessage[] {
    // A shell's start-up files may print first, and need not end their last line.
    const opened = openLine(hasStarted ? line : line.slice(line.indexOf('{')));
    if (!opened && !hasStarted) return [];
    if (opened && opened.version !== STREAM_VERSION) throw new Error(explainVersion(opened.version));
    const report = opened && readReport(opened);
    if (report === null) return [];
    // To skip a bad line would be to miss a change, and to show a state that no longer holds.
    if (!report || hasStarted === (report.type === 'snapshot')) throw new Error(GARBAGE);
    hasStarted = true;
    return [report];
  }

  return {
    count,
    read(piece, nowMs) {
      count(piece, nowMs);
      const lines = split(piece);
      if (!allowsLines(lines.length, nowMs)) throw new Error(FLOOD);
      return lines.flatMap(readLine);
    },
  };
}
