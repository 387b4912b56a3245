// How long the board works between the key that opens a request and the finished frame, for the largest requests.
import {createRequire} from 'node:module';
import {SIZE_LIMITS} from '../../src/core/size-limits.ts';
import {aRequest} from '../../test/support/builders.ts';
import {asking, openBoard} from '../../test/tui/driver.ts';
import {type Case, median} from '../kit.ts';

// The board loads Unicode's tables with `require`, which only its bundle has.
globalThis.require = createRequire(import.meta.url);

const MB = 1_000_000;
const LIMIT = SIZE_LIMITS.hookPayloadBytes;

/** `unit` repeated up to that many bytes of JSON. */
const fill = (unit, bytes) => unit.repeat(bytes / (Buffer.byteLength(JSON.stringify(unit)) - 2));
const file = (content) => ({body: {type: 'file', path: 'big.txt', content}});

const REQUESTS = {
  '5 MB of Japanese text': () => file(fill('吾輩は猫である。名前はまだ無い。', 5 * MB)),
  'four million short lines': () => file('x\n'.repeat(4_000_000)),
  'one line of 5 MB': () => file(fill('x', 5 * MB)),
  '16 MiB of empty lines': () => file(fill('\n', LIMIT)),
  '16 MiB of emoji': () => file(fill('👍🏽🎉', LIMIT)),
  'an edit of 16 MiB': () => {
    const edits = [{before: fill('old line\n', LIMIT / 2), after: fill('new line\n', LIMIT / 2)}];
    return {body: {type: 'edit', path: 'big.txt', edits}};
  },
  'a patch of 16 MiB': () => ({body: {type: 'patch', patch: fill('-old line\n+new line\n', LIMIT)}}),
  'a flagged command of 16 MiB': () => ({body: {type: 'command', command: fill('rm -rf x\n', LIMIT)}}),
  'a field of 16 MiB': () => ({
    body: {type: 'input'},
    fields: [{name: 'text', value: fill('a word ', LIMIT)}],
  }),
};

function time(work): number {
  const startMs = performance.now();
  work();
  return performance.now() - startMs;
}

const measure: Case = async () =>
  Object.entries(REQUESTS).map(([name, build]) => {
    const json = JSON.stringify(build());
    const rounds = Array.from({length: 3}, (_, round) => {
      // A new id keeps the last round's layout from being used again.
      const sessions = [asking(aRequest({id: `r${round}`, ...JSON.parse(json)}))];
      const board = openBoard([]);
      const arriveMs = time(() => (board.receive(sessions), board.screen()));
      const openMs = time(() => (board.press('space'), board.screen()));
      const endMs = time(() => (board.press('G'), board.screen()));
      if (!/ (\d{5,})\/\1\n/.test(board.screen())) throw new Error(`The end of ${name} was not reached.`);
      return {arriveMs, openMs, endMs};
    });
    const of = (key) => median(rounds.map((round) => round[key]));
    return {
      name: `Open ${name}`,
      value: of('openMs'),
      unit: 'ms',
      atMost: 100,
      note: `its row and preview: ${of('arriveMs').toFixed(0)} ms; G: ${of('endMs').toFixed(0)} ms`,
    };
  });

export default measure;
