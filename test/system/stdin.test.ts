import fs from 'node:fs';
import {expect, onTestFinished, test, vi} from 'vitest';
import {readStdin} from '../../src/system/stdin.ts';

/** Each step is the text of one read, or the code of its error. */
function readSteps(steps, maxBytes?) {
  const spy = vi.spyOn(fs, 'readSync').mockImplementation(((_, chunk) => {
    const step = steps.shift() ?? '';
    if (/^E[A-Z]+$/.test(step)) throw Object.assign(new Error(step), {code: step});
    return chunk.write(step);
  }) as any);
  onTestFinished(() => spy.mockRestore());
  return readStdin(maxBytes).toString();
}

test('a non-blocking input that is empty for a moment is read whole', () => {
  expect(readSteps(['EAGAIN', '{"a":', 'EAGAIN', 'EAGAIN', '1}'])).toBe('{"a":1}');
});

test('any other error is passed on', () => {
  expect(() => readSteps(['EBADF'])).toThrow('EBADF');
});

test('reading stops once the input is over the limit', () => {
  expect(readSteps(['ab', 'cd', 'ef'], 3)).toBe('abcd');
});
