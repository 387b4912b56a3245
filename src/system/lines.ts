import type {Readable} from 'node:stream';
import {createLineSplitter} from '../core/text.ts';

/** Calls `onLine` with each finished line. One past `maxLength` is dropped, where `readline` would buffer for ever. */
export function readLines(stream: Readable, maxLength: number, onLine: (line: string) => void): void {
  const split = createLineSplitter(maxLength);
  stream.setEncoding('utf8').on('data', (chunk: string) => {
    for (const line of split(chunk.replaceAll('\r', '\n'))) if (line !== '') onLine(line);
  });
}
