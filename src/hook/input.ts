import fs from 'node:fs';
import {LIMITS} from '../core/limits.ts';

const CHUNK_BYTES = 64 * 1024;

/** The agent's JSON on standard input, or why there is none. Reads no further than the limit, however much is sent. */
export function readInput(): {payload: unknown} | {problem: string} {
  const chunks: Buffer[] = [];
  for (let total = 0; total <= LIMITS.hookPayloadBytes;) {
    const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
    const count = fs.readSync(0, chunk);
    if (count === 0) return parse(Buffer.concat(chunks).toString());
    chunks.push(chunk.subarray(0, count));
    total += count;
  }
  return {problem: 'its payload is over the limit of 16 MiB'};
}

function parse(text: string): ReturnType<typeof readInput> {
  try {
    return {payload: JSON.parse(text)};
  } catch {
    // The parser's own message quotes the text, which may be a prompt.
    return {problem: 'its payload is not JSON'};
  }
}
