import fs from 'node:fs';
import {expect, test} from 'vitest';
import * as z from 'zod/mini';
import {tryLock, withLock} from '../../src/store/lock.ts';
import {log, readLog} from '../../src/store/log.ts';
import {defineRecords} from '../../src/store/records.ts';
import {processRef} from '../../src/system/process/index.ts';
import {enterSandbox} from '../support/scratch.ts';

const notes = defineRecords('notes', z.string());

test('any key stays inside the folder', () => {
  const sandbox = enterSandbox();
  notes.write('../../out side', 'kept');
  expect([...notes.readAll()]).toEqual([['../../out side', 'kept']]);
  expect(fs.readdirSync(sandbox.state)).toEqual(['notes']);
});

test('a damaged file reads as missing and is replaced; a newer one is left alone', () => {
  const sandbox = enterSandbox();
  const newer = '{"version":2,"value":"later"}';
  sandbox.write(notes.fileOf('damaged'), '{"vers');
  sandbox.write(notes.fileOf('newer'), newer);
  sandbox.write(`${sandbox.state}/notes/%FF.json`, '');
  expect(notes.readAll().size).toBe(0);
  notes.write('damaged', 'mended');
  notes.write('newer', 'older');
  notes.remove('newer');
  expect([notes.read('damaged'), sandbox.read(notes.fileOf('newer'))]).toEqual(['mended', newer]);
});

test("a live holder keeps its lock, and a dead holder's is taken over", () => {
  const sandbox = enterSandbox();
  const file = sandbox.write('lock', processRef());
  expect(tryLock(file)).toBeUndefined();
  expect(() => withLock(file, () => 1, 10)).toThrow('stayed locked');
  sandbox.write('lock', {...processRef(), pid: 5_000_000});
  expect(withLock(file, () => 'ran')).toBe('ran');
  expect(fs.readdirSync(sandbox.home)).toEqual([]);
});

test('the log is bounded, and keeps the newest', () => {
  enterSandbox();
  for (let index = 0; index < 3000; index++) log('alert', `${'x'.repeat(400)} ${index}`);
  expect(readLog().length).toBeLessThan(1200);
  expect(readLog().at(-1).text).toMatch(/ 2999$/);
});
