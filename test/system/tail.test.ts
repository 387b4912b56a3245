import fs from 'node:fs';
import fc from 'fast-check';
import {expect, test} from 'vitest';
import {readTail} from '../../src/system/tail.ts';
import {useSandbox} from '../support/scratch.ts';

const lines = (isEnough = (_all) => false) => ({
  start: () => [],
  step: (all, line) => [...all, line.toString()],
  isEnough,
});

test('a file that grows in pieces cut anywhere gives each line once', () => {
  const sandbox = useSandbox();
  fc.assert(
    fc.property(fc.array(fc.string({unit: 'grapheme'})), fc.integer({min: 1, max: 30}), (texts, step) => {
      const file = sandbox.write('log', '');
      const bytes = Buffer.from(texts.map((text) => `${text}\n`).join(''));
      let tail = readTail(file, undefined, lines());
      for (let at = 0; at < bytes.length; at += step) {
        fs.appendFileSync(file, bytes.subarray(at, at + step));
        tail = readTail(file, tail, lines());
      }
      expect(tail.state).toEqual(texts);
    }),
    {seed: 4, numRuns: 50},
  );
});

test('a first look reaches back only as far as it must, past a long line too', () => {
  const file = useSandbox().write('log', `first\n${'old\n'.repeat(500_000)}wanted\n${'x'.repeat(100_000)}\n`);
  const fold = {
    start: () => new Set(),
    step: (all, line) => all.add(line.toString().slice(0, 6)),
    isEnough: (all) => all.has('wanted'),
  };
  expect([...readTail(file, undefined, fold).state]).toEqual(['old', 'wanted', 'xxxxxx']);
});

test('a file that was cut is read anew', () => {
  const sandbox = useSandbox();
  const before = readTail(sandbox.write('log', 'one\ntwo\n'), undefined, lines());
  expect(readTail(sandbox.write('log', 'new\n'), before, lines()).state).toEqual(['new']);
});
