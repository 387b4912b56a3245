import fc from 'fast-check';
import {expect, test} from 'vitest';
import {answerFits} from '../../src/core/request.ts';
import {aRequest} from '../support/builders.ts';
import {aQuestion, openBoard, sessionsOf} from './driver.ts';

const KEYS = 'y y y y n > a a enter enter enter space tab j k G g left right escape 1 2 x / ? pagedown'.split(
  ' ',
);

const move = fc.oneof(
  {
    weight: 14,
    arbitrary: fc.record({key: fc.constantFrom(...KEYS), burst: fc.constantFrom(false, false, false, true)}),
  },
  {
    weight: 4,
    arbitrary: fc.record({arrive: fc.nat(1), lines: fc.constantFrom(0, 1, 1, 3, 40), first: fc.boolean()}),
  },
  {weight: 1, arbitrary: fc.record({close: fc.nat(1)})},
  {
    weight: 1,
    arbitrary: fc.record({width: fc.integer({min: 20, max: 90}), height: fc.integer({min: 4, max: 30})}),
  },
);
const timed = fc.tuple(fc.constantFrom(0, 30, 399, 400, 900, 900, 900), move);

/** Every line of a request carries a mark that names it, so the screen alone tells what could be read. */
function markedRequest(id, lines) {
  if (lines === 0)
    return {...aQuestion({text: `<${id}>`, options: [`<${id}>a`, `<${id}>b`]}), id, summary: ''};
  const command = Array.from(
    {length: lines},
    (_, index) => `<${id}>${index === lines - 1 ? 'end' : ''}`,
  ).join('\n');
  return aRequest({id, command, summary: '', offers: [{kind: 'rule', text: `<${id}>rule`}]});
}

test('no sequence of keys and arriving requests answers one that was not on screen for 400 ms', () => {
  const decisions = new Set();
  const property = fc.property(fc.array(timed, {minLength: 20, maxLength: 50}), (moves: any) => {
    const queues: any[][] = [[markedRequest('r', 1)], []];
    const sessions = () =>
      sessionsOf(...queues.map((requests) => ({state: 'approval', requests: [...requests]})));
    const board = openBoard(sessions(), {width: 60, height: 16});
    const shownSince = new Map<string, number>();
    const firstShown = new Map<string, number>();

    function look() {
      const marks = board.screen().match(/<\w+>(?:end|rule)?/g) ?? [];
      const ids = new Set(marks.map((mark) => mark.slice(1, mark.indexOf('>'))));
      for (const id of shownSince.keys()) if (!ids.has(id)) shownSince.delete(id);
      for (const id of ids) if (!shownSince.has(id)) shownSince.set(id, board.now());
      for (const mark of marks) if (!firstShown.has(mark)) firstShown.set(mark, board.now());
    }

    let pressed;
    function checkAnswers() {
      for (const {request, answer} of board.effects.splice(0).filter(({kind}) => kind === 'answer')) {
        expect(pressed.shownSince.get(request.id)).toBeLessThanOrEqual(pressed.atMs - 400);
        const read = answer.decision === 'allow' ? ['end', ...(answer.offers ? ['rule'] : [])] : [];
        for (const part of read) expect(pressed.firstShown.has(`<${request.id}>${part}`)).toBe(true);
        expect(pressed.burst).toBe(false);
        expect(queues.flat()).toContain(request);
        expect(answerFits(request, answer)).toBe(true);
        decisions.add(answer.offers ? 'always' : answer.message ? 'message' : answer.decision);
      }
      look();
    }

    look();
    for (const [index, [pauseMs, next]] of moves.entries()) {
      // An answer is sent at its key, or after the pause that follows the key.
      board.wait(pauseMs, checkAnswers);
      checkAnswers();
      if (next.key) {
        if (!['tab', 'left', 'right'].includes(next.key))
          pressed = {
            atMs: board.now(),
            burst: next.burst,
            shownSince: new Map(shownSince),
            firstShown: new Map(firstShown),
          };
        board.hit(next.key, next.burst);
      } else if (next.width) board.send({kind: 'resize', size: next});
      else {
        if ('close' in next) queues[next.close].shift();
        else queues[next.arrive][next.first ? 'unshift' : 'push'](markedRequest(`r${index}`, next.lines));
        board.receive(sessions());
      }
      checkAnswers();
    }
  });
  fc.assert(property, {seed: 3, numRuns: 100});
  expect(decisions).toEqual(new Set(['allow', 'always', 'deny', 'message', 'reply']));
});
