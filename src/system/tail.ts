import fs from 'node:fs';
import {SIZE_LIMITS} from '../core/size-limits.ts';

const NEWLINE = 0x0a;
const FIRST_REACH_BYTES = 32 * 1024;

/** How far a JSON-lines file has been read, and what its lines have added up to. */
export interface Tail<State> {
  inode: number;
  offset: number;
  state: State;
}

export interface TailFold<State> {
  start(): State;
  /** Gives the state after one more line. It gets bytes, so that it can pass over most lines without decoding them. */
  step(state: State, line: Buffer): State;
  /** On the first read, whether the lines so far say enough. If not, the read starts further back. */
  isEnough(state: State): boolean;
}

/**
 * Follows a growing JSON-lines file from near its end, whatever its size. A file that was replaced or cut is read
 * anew, and so is one that has grown by more than a line may hold.
 */
export function readTail<State>(
  file: string,
  previous: Tail<State> | undefined,
  fold: TailFold<State>,
): Tail<State> {
  const fd = fs.openSync(file, 'r');
  try {
    const {ino: inode, size} = fs.fstatSync(fd);
    const grownBytes = previous?.inode === inode ? size - previous.offset : -1;
    if (previous && grownBytes >= 0 && grownBytes <= SIZE_LIMITS.transcriptLineBytes)
      return {inode, ...foldLines(readRange(fd, previous.offset, size), previous, fold)};
    for (let reach = FIRST_REACH_BYTES; ; reach *= 4) {
      const from = Math.max(0, size - Math.min(reach, SIZE_LIMITS.transcriptLineBytes));
      const bytes = readRange(fd, from, size);
      const partial = from === 0 ? 0 : bytes.indexOf(NEWLINE) + 1 || bytes.length;
      const tail = foldLines(bytes.subarray(partial), {offset: from + partial, state: fold.start()}, fold);
      if (from === 0 || reach >= SIZE_LIMITS.transcriptLineBytes || fold.isEnough(tail.state))
        return {inode, ...tail};
    }
  } finally {
    fs.closeSync(fd);
  }
}

function readRange(fd: number, from: number, to: number): Buffer {
  const bytes = Buffer.allocUnsafe(to - from);
  return bytes.subarray(0, fs.readSync(fd, bytes, 0, bytes.length, from));
}

/** A last line without its newline is still being written, and waits for the next read. */
function foldLines<State>(bytes: Buffer, from: {offset: number; state: State}, fold: TailFold<State>) {
  let {state} = from;
  let start = 0;
  for (let end = bytes.indexOf(NEWLINE); end >= 0; end = bytes.indexOf(NEWLINE, start)) {
    state = fold.step(state, bytes.subarray(start, end));
    start = end + 1;
  }
  return {offset: from.offset + start, state};
}
