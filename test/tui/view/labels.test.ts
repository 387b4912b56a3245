import fc from 'fast-check';
import stringWidth from 'string-width';
import {expect, test} from 'vitest';
import {shortenLabels} from '../../../src/tui/view/labels.ts';

const shorten = (labels, width) =>
  shortenLabels(labels.map((label, index) => ({label, number: index + 1, width})));

test('a long label loses its middle, unless that is where it differs', () => {
  expect(shorten(['billing-api-fix-refunds'], 12)).toEqual(['billin…funds']);
  expect(shorten(['service-billing-eu-worker-pool', 'service-billing-us-worker-pool'], 12)).toEqual([
    'serv…eu-wor…',
    'serv…us-wor…',
  ]);
});

test('distinct labels stay distinct and within their width', () => {
  const label = fc.string({unit: fc.constantFrom('aaaaaa', 'b', '#1', '#2', '…', '字', '🚀'), minLength: 1});
  const property = fc.property(fc.uniqueArray(label), fc.integer({min: 6, max: 30}), (labels, width) => {
    const short = shorten(labels, width);
    expect(new Set(short).size).toBe(labels.length);
    for (const text of short) expect(stringWidth(text)).toBeLessThanOrEqual(width);
  });
  fc.assert(property, {seed: 1, numRuns: 300});
});
