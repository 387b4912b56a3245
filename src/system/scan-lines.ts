import fs from 'node:fs';
import {SIZE_LIMITS} from '../core/size-limits.ts';
import {createUnpacker} from './zstd.ts';

const NEWLINE = 0x0a;
const HEAD_BYTES = 200;
const CHUNK_BYTES = 128 * 1024;

/** A buffer for each file would pile up faster than it is collected. */
const spareChunks: Buffer[] = [];

/** Which lines of a file are wanted, and what takes them. */
export interface LineFilter {
  /** A line whose first bytes match this is not worth decoding. */
  skip: RegExp;
  /** The bytes are reused afterwards. */
  onLine: (line: Buffer) => void;
  /** A line past the stated limit was left out. */
  onOverlong?(): void;
}

/**
 * Passes on the lines from `offset` on, in constant memory, and gives the offset after the last newline.
 * A last line without its newline may be complete, so it is passed on too, and again by the next read.
 * A `.zst` file is unpacked, and can only be read from its start.
 */
export function scanLines(file: string, offset: number, filter: LineFilter): number {
  const splitter = new LineSplitter(filter);
  const isPacked = file.endsWith('.zst');
  const split = (bytes: Buffer) => splitter.push(bytes);
  const push = isPacked ? createUnpacker(split) : split;
  const chunk = spareChunks.pop() ?? Buffer.allocUnsafeSlow(CHUNK_BYTES);
  const fd = fs.openSync(file, 'r');
  let position = offset;
  try {
    for (let size; (size = fs.readSync(fd, chunk, 0, CHUNK_BYTES, position)) > 0; position += size)
      push(chunk.subarray(0, size));
  } finally {
    fs.closeSync(fd);
    spareChunks.push(chunk);
  }
  const unendedBytes = splitter.endLine();
  return isPacked ? 0 : position - unendedBytes;
}

class LineSplitter {
  readonly #filter: LineFilter;
  /** The line that spans chunks; undefined once it is known to be unwanted. */
  #parts: Buffer[] | undefined = [];
  #partBytes = 0;

  constructor(filter: LineFilter) {
    this.#filter = filter;
  }

  push(chunk: Buffer): void {
    let start = 0;
    for (let end; (end = chunk.indexOf(NEWLINE, start)) >= 0; start = end + 1) {
      if (this.#partBytes > 0) {
        this.#hold(chunk.subarray(0, end));
        this.endLine();
      } else if (this.#isWanted(chunk, start, end)) this.#filter.onLine(chunk.subarray(start, end));
    }
    if (this.#partBytes === 0 && !this.#isWanted(chunk, start, chunk.length)) this.#parts = undefined;
    this.#hold(chunk.subarray(start));
  }

  /** Passes on the line that spanned chunks, and gives its length. */
  endLine(): number {
    const parts = this.#parts;
    const length = this.#partBytes;
    this.#parts = [];
    this.#partBytes = 0;
    if (length > SIZE_LIMITS.transcriptLineBytes) this.#filter.onOverlong?.();
    else if (parts) this.#filter.onLine(Buffer.concat(parts));
    return length;
  }

  #isWanted(chunk: Buffer, start: number, end: number): boolean {
    return !this.#filter.skip.test(chunk.toString('latin1', start, Math.min(end, start + HEAD_BYTES)));
  }

  #hold(part: Buffer): void {
    this.#partBytes += part.length;
    if (this.#partBytes > SIZE_LIMITS.transcriptLineBytes) this.#parts &&= [];
    else if (part.length > 0) this.#parts?.push(Buffer.from(part));
  }
}
