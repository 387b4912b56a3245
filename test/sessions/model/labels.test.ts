import fc from 'fast-check';
import {expect, test} from 'vitest';
import {assignLabels} from '../../../src/sessions/model/labels.ts';

const labels = (...places) =>
  assignLabels(
    places.map(([cwd, branch = null], index) => ({
      cwd,
      branch,
      project: cwd.split('/').at(-1),
      host: null,
      number: index + 1,
    })),
  );

test('a label grows only where names clash, and by what tells them apart', () => {
  expect(labels(['/x/web', 'main'], ['/x/api', 'main'])).toEqual(['web', 'api']);
  expect(labels(['/x/api', 'main'], ['/y/api', 'fix'])).toEqual(['api · main', 'api · fix']);
  expect(labels(['/a/api', 'main'], ['/b/api', 'main'])).toEqual(['a/api', 'b/api']);
  expect(labels(['/a/src/api'], ['/b/src/api'])).toEqual(['a/src/api', 'b/src/api']);
  expect(labels(['/a/api', 'main'], ['/a/api', 'main'])).toEqual(['api #1', 'api #2']);
});

test('labels are always distinct', () => {
  const folder = fc
    .array(fc.constantFrom('a', 'b', 'a #1', 'a · b'), {minLength: 1, maxLength: 4})
    .map((parts) => `/${parts.join('/')}`);
  const places = fc.array(fc.tuple(folder, fc.constantFrom(null, 'a', 'b')));
  fc.assert(
    fc.property(places, (all) => new Set(labels(...all)).size === all.length),
    {seed: 7, numRuns: 500},
  );
});
