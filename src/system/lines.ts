import type {Readable} from 'node:stream';

/** Calls `onLine` with each finished line. One past `maxLength` is dropped, where `readline` would buffer for ever. */
export function readLines(stream: Readable, maxLength: number, onLine: (line: string) => void): void {
  let unfinished = '';
  stream.setEncoding('utf8').on('data', (chunk: string) => {
    const lines = (unfinished + chunk).split(/[\r\n]/);
    unfinished = (lines.pop() ?? '').slice(0, maxLength + 1);
    for (const line of lines) if (line !== '' && line.length <= maxLength) onLine(line);
  });
}
