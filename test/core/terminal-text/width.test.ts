import fc from 'fast-check';
import stringWidth from 'string-width';
import {expect, test} from 'vitest';
import {widthOf, wrap} from '../../../src/core/terminal-text/width.ts';

test('the quick measure agrees with the full one', () => {
  const characters = Array.from({length: 0x2800}, (_, code) => String.fromCharCode(code));
  expect(characters.filter((character) => widthOf(character) !== stringWidth(character))).toEqual([]);
});

test('wrapping loses nothing, and every piece fits', () => {
  const text = fc.string({unit: fc.constantFrom('word', ' ', '字', '👩‍👩‍👧', 'e\u0301'), size: 'medium'});
  const property = fc.property(text, fc.integer({min: 2, max: 40}), (line, width) => {
    const pieces = wrap(line, width);
    expect(pieces.join('')).toBe(line);
    expect(Math.max(...pieces.map((piece) => stringWidth(piece)))).toBeLessThanOrEqual(width);
  });
  fc.assert(property, {seed: 1});
});
