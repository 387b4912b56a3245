import {Readable} from 'node:stream';
import {finished} from 'node:stream/promises';
import fc from 'fast-check';
import {expect, test} from 'vitest';
import {readLines} from '../../src/system/lines.ts';

test('however the bytes are cut up, it gives the finished lines that are within the limit', async () => {
  const line = fc.string({unit: fc.constantFrom('a', 'é', '🎉', '{'), maxLength: 12});
  const ends = fc.constantFrom('\n', '\r', '\r\n');
  const property = fc.asyncProperty(
    fc.array(line),
    ends,
    fc.integer({min: 1, max: 9}),
    async (lines, end, size) => {
      const bytes = Buffer.from(`${lines.map((text) => text + end).join('')}unfinished`);
      const chunks = Array.from({length: Math.ceil(bytes.length / size)}, (_, n) =>
        bytes.subarray(n * size, (n + 1) * size),
      );
      const stream = Readable.from(chunks, {objectMode: false});
      const seen = [];
      readLines(stream, 10, (text) => seen.push(text));
      await finished(stream);
      expect(seen).toEqual(lines.filter(({length}) => length > 0 && length <= 10));
    },
  );
  await fc.assert(property, {seed: 1});
});
