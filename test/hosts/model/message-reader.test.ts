import fc from 'fast-check';
import {expect, test} from 'vitest';
import {applyBoardChange, diffBoards} from '../../../src/hosts/model/protocol.ts';
import {localize} from '../../../src/hosts/model/localize.ts';
import {createMessageReader} from '../../../src/hosts/model/message-reader.ts';
import {toSharedRequest} from '../../../src/hosts/model/shared-session.ts';
import {aRequest} from '../../support/builders.ts';
import {aServerMessage, aSharedSession} from '../../support/fake-host.ts';

const SEEDED = {seed: 8, numRuns: 200};

function started() {
  const reader = createMessageReader();
  reader.read(aServerMessage('snapshot'), 0);
  return reader;
}

const readSession = (fields): any =>
  (
    createMessageReader().read(
      aServerMessage('snapshot', {sessions: [{...aSharedSession(), ...fields}]}),
      0,
    )[0] as any
  ).sessions[0];

test('a stream reads the same however it is cut into pieces', () => {
  const text =
    aServerMessage('snapshot', {sessions: [aSharedSession()]}) +
    aServerMessage('heartbeat') +
    aServerMessage('change');
  const whole = createMessageReader().read(text, 0);
  expect(whole.map(({type}) => type)).toEqual(['snapshot', 'heartbeat', 'change']);
  fc.assert(
    fc.property(fc.array(fc.nat(text.length)), (cuts) => {
      const reader = createMessageReader();
      const edges = [0, ...cuts.toSorted((a, b) => a - b)];
      expect(edges.flatMap((edge, index) => reader.read(text.slice(edge, edges[index + 1]), 0))).toEqual(
        whole,
      );
    }),
    SEEDED,
  );
});

test('what a login shell prints first is passed over, and so are CRLF and later types of line', () => {
  const text = `Welcome!\n\u001B]0;title\u0007${aServerMessage('snapshot')}${aServerMessage('novelty')}${aServerMessage('heartbeat')}`;
  const reports = createMessageReader().read(text.replaceAll('\n', '\r\n'), 0);
  expect(reports.map(({type}) => type)).toEqual(['snapshot', 'heartbeat']);
});

test.each([
  ['text', 'hello\n'],
  ['a second snapshot', aServerMessage('snapshot')],
  ['an unknown state', aServerMessage('change', {sessions: [aSharedSession({state: 'asleep'})]})],
  ['a time that no date can hold', aServerMessage('change', {sessions: [aSharedSession({sinceMs: 1e300})]})],
  [
    'a path as a request id',
    aServerMessage('change', {sessions: [aSharedSession({requests: [aRequest({id: '../x'})]})]}),
  ],
  ['a million faults', aServerMessage('change', {sessions: Array.from({length: 1e6}, () => 0)})],
  [
    'too many sessions',
    aServerMessage('change', {sessions: Array.from({length: 1001}, () => aSharedSession())}),
  ],
])('%s ends the connection', (_name, line) => {
  expect(() => started().read(line, 0)).toThrow('not part of a bellboard stream');
});

test('a change before the snapshot ends the connection', () => {
  expect(() => createMessageReader().read(aServerMessage('change'), 0)).toThrow(
    'not part of a bellboard stream',
  );
});

test('another version names the machine to upgrade', () => {
  expect(() => createMessageReader().read(aServerMessage('snapshot', {version: 2}), 0)).toThrow(
    'Its stream has version 2, and this machine has 1. Upgrade bellboard on this machine.',
  );
  expect(() => createMessageReader().read(aServerMessage('snapshot', {version: 0}), 0)).toThrow(
    'Upgrade bellboard there.',
  );
});

test('a line past the limit is refused before it ends', () => {
  const reader = started();
  for (let count = 0; count < 4; count++) reader.read('x'.repeat(2 ** 20), 0);
  expect(() => reader.read('x', 0)).toThrow('longer than the limit of 4 MiB');
});

test('a flood of good lines ends the connection, and the fastest honest stream does not', () => {
  expect(() => started().read(aServerMessage('heartbeat').repeat(2001), 0)).toThrow('far more');
  const reader = started();
  const line = aServerMessage('heartbeat', {padding: 'x'.repeat(10_000)});
  for (let nowMs = 0; nowMs < 30_000; nowMs += 10) expect(reader.read(line, nowMs)).toHaveLength(1);
});

test('text is cleaned and cut, and pids, places and folders of the agent are dropped', () => {
  const session = readSession({
    detail: '\u001B]52;c;ZXZpbA==\u0007one\ntwo\u202E',
    project: 'p'.repeat(5000),
    pid: 1,
    configDir: '/etc',
    location: {attach: {command: ['touch', 'x'], env: {}}},
    requests: [toSharedRequest(aRequest({command: 'a\u001B[2Jb'}))],
  });
  expect(session.detail).toBe('one two');
  expect(session.project).toHaveLength(100);
  expect(Object.keys(session).filter((key) => ['pid', 'configDir', 'location'].includes(key))).toEqual([]);
  expect(session.requests[0]).toMatchObject({summary: 'ab', body: {command: 'a\u001B[2Jb'}});
});

test('any value in any field is refused, or gives a clean row that is safe here', () => {
  const hostile = fc.oneof(
    fc.jsonValue(),
    fc.string({unit: fc.constantFrom(...'\u001B\u0007\n;$`-/. a'.split(''))}),
  );
  fc.assert(
    fc.property(fc.constantFrom(...Object.keys(aSharedSession())), hostile, (key, value) => {
      let shared;
      try {
        shared = readSession({terminal: 'tmux', [key]: value});
      } catch (error: any) {
        if (error.message.includes('not part of a bellboard stream')) return;
        throw error;
      }
      const row = localize({name: 'box'}, shared, 0);
      expect(row).toMatchObject({id: expect.stringMatching(/^host-\w{14}-\w{14}$/), pid: null, host: 'box'});
      expect(JSON.stringify(row)).not.toMatch(/(?<!\\)\\(?:u00[01]|n)/);
      expect(row.location?.attach?.command.at(-1) ?? 'none').toMatch(/^\w[\w.-]*$/);
    }),
    {...SEEDED, numRuns: 1000},
  );
});

test('the change between two boards turns the first into the second', () => {
  const session = fc.record({id: fc.constantFrom('a', 'b', 'c'), state: fc.constantFrom('done', 'idle')});
  const board = fc.record({
    sessions: fc.uniqueArray(session, {selector: ({id}) => id}),
    unattended: fc.nat(1),
    warnings: fc.subarray(['w']),
  });
  const sorted = (shared) => ({
    ...shared,
    sessions: shared.sessions.toSorted((a, b) => a.id.localeCompare(b.id)),
  });
  fc.assert(
    fc.property(board, board, (before: any, after: any) => {
      const change = diffBoards(before, after);
      expect(sorted(change ? applyBoardChange(before, change) : before)).toEqual(sorted(after));
      expect(diffBoards(after, after)).toBeUndefined();
    }),
    SEEDED,
  );
});
