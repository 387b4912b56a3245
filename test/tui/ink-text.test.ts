import fc from 'fast-check';
import realWidth from 'string-width';
import {expect, test} from 'vitest';
import {isNarrow} from '../../src/core/terminal-text/width.ts';
import stringWidth, {FrameCache, GraphemeSegmenter} from '../../src/tui/runtime/ink-text.ts';

const narrow = Array.from({length: 0x2800}, (_, code) => String.fromCharCode(code)).filter(isNarrow);
const others = ['\u001B[38;5;31m', '\u001B[0m', '\n', '\r\n', '猫', '👍🏽', '\u0301', '\uFE0F', '\u200D'];
const pieces = fc.oneof(
  {arbitrary: fc.constantFrom(...narrow), weight: 4},
  {arbitrary: fc.constantFrom(...others), weight: 1},
);
const texts = fc.array(pieces).map((all) => all.join(''));
const options = {seed: 1, examples: [[narrow.join('')]]};

test("Ink's text has the width that string-width gives", () => {
  fc.assert(
    fc.property(texts, (text) => stringWidth(text) === realWidth(text)),
    options,
  );
});

test("Ink's text is split as Intl.Segmenter splits it", () => {
  fc.assert(
    fc.property(texts, (text) => {
      const [ours, real] = [new GraphemeSegmenter(), new Intl.Segmenter()].map((each) => each.segment(text));
      expect([...ours]).toEqual([...real]);
      expect(ours.containing(2)).toEqual(real.containing(2));
    }),
    options,
  );
});

test('a parsed line is kept for as long as each frame uses it', () => {
  const first = new FrameCache();
  first.set('stays', 1);
  first.set('goes', 2);
  expect(new FrameCache().get('stays')).toBe(1);
  const third = new FrameCache();
  expect([third.get('stays'), third.get('goes')]).toEqual([1, undefined]);
});
