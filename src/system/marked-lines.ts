import fs from 'node:fs';
import {Decompress} from 'fzstd';
import {LIMITS} from '../core/limits.ts';

const NEWLINE = 0x0a;
const CHUNK_BYTES = 256 * 1024;

/** Which lines of a file are wanted, and what takes them. */
export interface LineFilter {
  /** A line that holds none of these is never decoded. The rarer a marker's first byte, the faster the search. */
  markers: Buffer[];
  onLine(line: string): void;
  /** A line past the stated limit was left out. */
  onOverlong?(): void;
}

/** Whether the file is read through Zstandard, and so only from its start. */
export function isCompressed(file: string): boolean {
  return file.endsWith('.zst');
}

/**
 * Passes on the marked lines from `offset` on, in constant memory, and gives the offset after the last newline.
 * A last line without its newline may be complete, so it is passed on too, and again by the next read.
 */
export function readMarkedLines(file: string, offset: number, filter: LineFilter): number {
  const splitter = new LineSplitter(filter);
  const unpacker = isCompressed(file)
    ? new Decompress((bytes) => splitter.push(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)))
    : undefined;
  const chunk = Buffer.allocUnsafeSlow(CHUNK_BYTES);
  const fd = fs.openSync(file, 'r');
  let position = offset;
  try {
    for (let size; (size = fs.readSync(fd, chunk, 0, CHUNK_BYTES, position)) > 0; position += size) {
      // The unpacker keeps what it is given, and the chunk is about to be reused.
      if (unpacker) unpacker.push(Buffer.from(chunk.subarray(0, size)));
      else splitter.push(chunk.subarray(0, size));
    }
  } finally {
    fs.closeSync(fd);
  }
  const unendedBytes = splitter.endLine();
  return unpacker ? 0 : position - unendedBytes;
}

class LineSplitter {
  readonly #filter: LineFilter;
  #held: Buffer[] = [];
  #heldBytes = 0;

  constructor(filter: LineFilter) {
    this.#filter = filter;
  }

  push(chunk: Buffer): void {
    const [first, last] = [chunk.indexOf(NEWLINE), chunk.lastIndexOf(NEWLINE)];
    if (first >= 0) {
      this.#hold(chunk.subarray(0, first));
      this.endLine();
      this.#passMarked(chunk.subarray(first + 1, last + 1));
    }
    this.#hold(chunk.subarray(last + 1));
  }

  /** Passes on the line that spanned chunks, and gives its length. */
  endLine(): number {
    const length = this.#heldBytes;
    if (length > LIMITS.transcriptLineBytes) this.#filter.onOverlong?.();
    else this.#passMarked(Buffer.concat(this.#held));
    this.#held = [];
    this.#heldBytes = 0;
    return length;
  }

  #hold(part: Buffer): void {
    this.#heldBytes += part.length;
    if (this.#heldBytes > LIMITS.transcriptLineBytes) this.#held = [];
    else this.#held.push(Buffer.from(part));
  }

  #passMarked(lines: Buffer): void {
    const starts = new Set<number>();
    for (const marker of this.#filter.markers) {
      for (let hit = lines.indexOf(marker); hit >= 0; hit = lines.indexOf(marker, endOfLine(lines, hit)))
        starts.add(lines.lastIndexOf(NEWLINE, hit) + 1);
    }
    for (const start of [...starts].sort((a, b) => a - b))
      this.#filter.onLine(lines.toString('utf8', start, endOfLine(lines, start)));
  }
}

function endOfLine(lines: Buffer, from: number): number {
  const end = lines.indexOf(NEWLINE, from);
  return end < 0 ? lines.length : end;
}
