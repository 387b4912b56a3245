import fs from 'node:fs';
import {codeOf} from '../core/errors.ts';

const CHUNK_BYTES = 64 * 1024;
const RETRY_MS = 5;
/** A writer that stays silent for five seconds is given up on. */
const MAX_RETRIES = 1000;

/** Reads standard input to its end. It stops early once it has more than `maxBytes`, however much is sent. */
export function readStdin(maxBytes = Infinity): Buffer {
  const chunks: Buffer[] = [];
  for (let total = 0; total <= maxBytes;) {
    const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
    const count = readChunk(chunk);
    if (count === 0) break;
    chunks.push(chunk.subarray(0, count));
    total += count;
  }
  return Buffer.concat(chunks);
}

/** A non-blocking descriptor, which hooks on macOS are reported to get, fails with EAGAIN while it has nothing to read. */
function readChunk(chunk: Buffer): number {
  for (let retries = 0; ; retries++) {
    try {
      return fs.readSync(0, chunk);
    } catch (error) {
      // On Windows, the end of a pipe can be an error.
      if (codeOf(error) === 'EOF') return 0;
      if (codeOf(error) !== 'EAGAIN' || retries === MAX_RETRIES) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, RETRY_MS);
    }
  }
}
