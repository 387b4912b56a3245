import fc from 'fast-check';
import {expect, test} from 'vitest';
import {assignLabels, toTitledLabel} from '../../../src/sessions/model/labels.ts';
import {aSession} from '../../support/builders.ts';

const labels = (...places) =>
  assignLabels(
    places.map(([cwd, branch = null, name = null], index) => ({
      cwd,
      branch,
      name,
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
  const places = fc.array(
    fc.tuple(folder, fc.constantFrom(null, 'a', 'b'), fc.constantFrom(null, 'a', 'a #1')),
  );
  fc.assert(
    fc.property(places, (all) => new Set(labels(...all)).size === all.length),
    {seed: 7, numRuns: 500},
  );
});

test('a name that the user gave is the label', () => {
  expect(labels(['/a/api', 'main', 'Refunds'], ['/a/api', 'main'])).toEqual(['Refunds', 'api']);
  expect(labels(['/a/api', 'main', 'Fix'], ['/a/web', 'main', 'Fix'])).toEqual(['Fix · api', 'Fix · web']);
  expect(labels(['/a/api', 'main', 'Fix'], ['/a/api', 'main', 'Fix'])).toEqual(['Fix #1', 'Fix #2']);
});

test('on the board, a title stands in for the number', () => {
  expect(toTitledLabel(aSession({label: 'api #2', number: 2, title: 'Refunds'}))).toBe('api · Refunds');
  expect(toTitledLabel(aSession({label: 'api #2', number: 2, title: null}))).toBe('api #2');
  expect(toTitledLabel(aSession({label: 'api', number: 2, title: 'Refunds'}))).toBe('api');
});
