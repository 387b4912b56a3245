import fs from 'node:fs';
import {SIZE_LIMITS} from '../core/size-limits.ts';

const NEWLINE = 0x0a;
const CHUNK_BYTES = 128 * 1024;

interface ParsedLine<Entry> {
  start: number;
  entry: Entry | undefined;
}

/**
 * Reads a growing JSON-lines file from its end towards its start. It remembers the lines that it has parsed, so a
 * later read costs only as much as the file has grown.
 */
export class BackwardLines<Entry> {
  readonly #file: string;
  readonly #parse: (line: Buffer) => Entry | undefined;
  /** By the offset just after the line's newline. */
  #lines = new Map<number, ParsedLine<Entry>>();
  #olderLines = new Map<number, ParsedLine<Entry>>();
  #inode = 0;
  #size = 0;

  constructor(file: string, parse: (line: Buffer) => Entry | undefined) {
    this.#file = file;
    this.#parse = parse;
  }

  /**
   * The lines before the offset `end`, the newest first, each with its size. `entry` is undefined where `parse` gave
   * nothing. It stops early at a line that is over the size limit.
   */
  *read(end = Infinity): Generator<{entry: Entry | undefined; bytes: number}> {
    const fd = fs.openSync(this.#file, 'r');
    try {
      const {ino: inode, size} = fs.fstatSync(fd);
      if (inode !== this.#inode || size < this.#size)
        for (const known of [this.#lines, this.#olderLines]) known.clear();
      [this.#inode, this.#size] = [inode, size];
      const readBack = createChunkReader(fd);
      // A last line without its newline is still being written, and waits for the next read.
      let offset = readBack(Math.min(end, size))?.start ?? 0;
      while (offset > 0) {
        let line = this.#lines.get(offset) ?? this.#olderLines.get(offset);
        if (!line) {
          const found = readBack(offset - 1);
          if (!found) return;
          line = {start: found.start, entry: this.#parse(found.bytes)};
        }
        this.#lines.set(offset, line);
        yield {entry: line.entry, bytes: offset - line.start};
        offset = line.start;
      }
    } finally {
      fs.closeSync(fd);
    }
  }

  /** Forgets the lines that no read has reached since the last call, so that memory does not grow with the file. */
  forgetUnused(): void {
    [this.#olderLines, this.#lines] = [this.#lines, new Map()];
  }
}

/** Gives a function that returns the bytes between the last newline before `end` and `end`. */
function createChunkReader(fd: number) {
  let chunk = Buffer.alloc(0);
  let chunkStart = 0;
  return (end: number): {start: number; bytes: Buffer} | undefined => {
    const parts: Buffer[] = [];
    let start = end;
    while (start > 0) {
      if (end - start > SIZE_LIMITS.transcriptLineBytes) return undefined;
      if (start <= chunkStart || start > chunkStart + chunk.length) {
        chunkStart = Math.max(0, start - CHUNK_BYTES);
        chunk = Buffer.allocUnsafe(start - chunkStart);
        // A short read means that the file was cut meanwhile.
        if (fs.readSync(fd, chunk, 0, chunk.length, chunkStart) < chunk.length) return undefined;
      }
      const newlineAt = chunk.lastIndexOf(NEWLINE, start - chunkStart - 1);
      parts.unshift(chunk.subarray(newlineAt + 1, start - chunkStart));
      start = chunkStart + newlineAt + 1;
      if (newlineAt >= 0) break;
    }
    return {start, bytes: (parts.length === 1 && parts[0]) || Buffer.concat(parts)};
  };
}
