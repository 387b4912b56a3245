import {describe, expect, test} from 'vitest';
import {aRequest, aSession} from '../support/builders.ts';
import {aQuestion, asking, openBoard} from './driver.ts';

const LONG = Array.from({length: 60}, (_, index) => `echo ${index}`).join('\n');
const OFFERS = [
  {kind: 'rule', text: 'Allow Bash(npm *)'},
  {kind: 'folder', text: 'Give access to /srv'},
  {kind: 'mode', text: 'Accept all file edits'},
];

describe('a permission', () => {
  test.each([
    ['y', 'allow'],
    ['n', 'deny'],
  ])('%s sends %s', (key, decision) => {
    const board = openBoard([asking(aRequest())]);
    board.press(key);
    expect(board.answers()).toEqual([{id: 'r1', decision}]);
  });

  test('N denies with a message, in which letters are only text', () => {
    const board = openBoard([asking(aRequest())]);
    board.press('N', 'enter');
    expect(board.screen()).toContain('Type a message first');
    board.type('use yarn, quickly please');
    board.press('ctrl-w', 'backspace');
    board.send({kind: 'paste', text: '!'});
    expect(board.screen()).toContain('Deny: use yarn, quickly!');
    board.press('enter');
    expect(board.answers()).toEqual([{id: 'r1', decision: 'deny', message: 'use yarn, quickly!'}]);
  });

  test('a shows each offer, leaves a change of mode unticked, and sends the part that was confirmed', () => {
    const board = openBoard([asking(aRequest({offers: OFFERS}))]);
    board.press('a');
    expect(board.screen()).toMatch(
      /\[x] Allow Bash\(npm \*\)\n.*\[x] Give access to \/srv\n.*\[ ] Accept all/,
    );
    board.press('2');
    expect(board.answers()).toEqual([]);
    board.press('enter');
    expect(board.answers()).toEqual([{id: 'r1', decision: 'allow', offers: [0]}]);
  });

  test('a queue is answered one by one, in the order that the user chooses', () => {
    const [first, second] = [aRequest(), aRequest({id: 'r2', command: 'npm run lint', subagent: 'reviewer'})];
    const board = openBoard([asking([first, second])]);
    expect(board.screen()).toContain('+1 Bash npm test');
    board.press('right');
    expect(board.screen()).toContain('subagent reviewer · 2 of 2');
    board.press('n');
    board.receive([asking([first, {...second, status: 'sent'}])]);
    board.press('y');
    expect(board.answers()).toEqual([
      {id: 'r2', decision: 'deny'},
      {id: 'r1', decision: 'allow'},
    ]);
  });

  test('one that cannot be answered says why, and offers the jump', () => {
    const board = openBoard([asking(aRequest({status: 'terminal-only', whyNot: 'The hook has ended.'}))]);
    expect(board.screen()).toContain('The hook has ended. Press ⏎ to jump there.');
    expect(board.lines().at(-1)).not.toContain('allow');
    board.press('y', 'n', 'a', 'enter');
    expect(board.effects.map(({kind}) => kind)).toEqual(['jump']);
  });

  test('the loser of a race is told', () => {
    const board = openBoard([asking(aRequest({status: 'sent'}))]);
    board.press('y');
    expect(board.screen()).toContain('Another answer came first.');
    expect(board.answers()).toEqual([]);
  });
});

describe('questions', () => {
  const colour = {text: 'Which colour?', options: ['Red', 'Blue']};
  const sizes = {text: 'Which sizes?', options: ['S', 'M, L', 'XL'], multiple: true};

  test('several are sent together, and an earlier one can be changed', () => {
    const board = openBoard([asking(aQuestion(colour, sizes))]);
    board.press('y', '1', 'left', 'j', 'enter', 'enter');
    expect(board.screen()).toContain('Tick at least one');
    board.press('3', '2', 'enter');
    expect(board.answers()).toEqual([{id: 'r1', decision: 'reply', replies: [['Blue'], ['M, L', 'XL']]}]);
  });

  test('free text stands alone, or joins the ticks', () => {
    const board = openBoard([asking(aQuestion(colour, sizes))]);
    board.press('space', '3');
    board.type('Teal');
    board.press('enter', '1', '4');
    board.type('Tiny');
    board.press('enter');
    expect(board.answers()[0].replies).toEqual([['Teal'], ['S', 'Tiny']]);
  });
});

describe('no accidental answer', () => {
  test.each([
    [399, 'only just appeared', []],
    [400, 'rm -rf /', [{id: 'r2', decision: 'deny'}]],
  ])('a request must have been on screen for 400 ms: a key after %i ms', (ms, text, answers) => {
    const board = openBoard([aSession()]);
    board.wait();
    board.receive([asking(aRequest({id: 'r2', command: 'rm -rf /'}))]);
    board.wait(ms);
    board.hit('n');
    expect(board.screen()).toContain(text);
    expect(board.answers()).toEqual(answers);
  });

  const next = aRequest({id: 'r2', command: 'rm -rf /'});
  const other = asking(next, {id: 'other', number: 2});
  test.each([
    ['its session asks again', [asking(next)]],
    ['its queue moves up', [asking([aRequest({status: 'sent'}), next])]],
    ['another need takes the selection', [other, aSession()]],
    ['its session ends', [other]],
  ])('a key for a request that was answered elsewhere does not answer the next when %s', (_how, after) => {
    const board = openBoard([asking(aRequest()), other]);
    board.wait();
    board.receive(after);
    board.press('y');
    expect(board.screen()).toContain('That request closed');
    expect(board.answers()).toEqual([]);
    board.press('y');
    expect(board.answers()).toEqual([{id: 'r2', decision: 'allow'}]);
  });

  test('long after a request went, one key answers the next', () => {
    const board = openBoard([asking(aRequest())]);
    board.receive([asking(next)]);
    board.wait(5000);
    board.hit('y');
    expect(board.answers()).toHaveLength(1);
  });

  test('words that were meant for another window decide nothing', () => {
    const board = openBoard([asking(aRequest({offers: OFFERS}))]);
    board.wait();
    for (const name of [...'try'.split(''), 'space', ...'it'.split(''), 'space', ...'again'.split('')]) {
      board.hit(name);
      board.wait(250);
    }
    expect(board.answers()).toEqual([]);
  });

  test('new text under the same id starts the wait again', () => {
    const board = openBoard([asking(aRequest())]);
    board.wait();
    board.receive([asking(aRequest({command: 'rm -rf /'}))]);
    // Any key ends the longer wait for a request that took another's place.
    board.hit('f12');
    board.hit('y');
    expect(board.answers()).toEqual([]);
  });

  test('y opens a request that does not fit, and allows only once its end was read', () => {
    const board = openBoard([asking(aRequest({command: LONG, offers: OFFERS}))], {width: 80});
    board.press('y');
    expect(board.lines().at(-1)).toContain('j k scroll');
    board.press('y');
    expect(board.screen()).toContain('Read to the end first');
    board.hit('G');
    board.hit('y');
    expect(board.screen()).toContain('echo 59');
    expect(board.answers()).toEqual([]);
    board.press('y');
    expect(board.answers()).toEqual([{id: 'r1', decision: 'allow'}]);
  });

  test.each([
    ['description', 1],
    ['dangerouslyDisableSandbox', 0],
  ])('with its %s cut off, y sends %i answers', (name, count) => {
    const board = openBoard([asking(aRequest({fields: [{name, value: LONG}]}))]);
    board.press('y');
    expect(board.answers()).toHaveLength(count);
  });

  test('a held key does not run on through a queue', () => {
    const board = openBoard([asking(aRequest())]);
    board.press('y');
    board.receive([asking(aRequest({id: 'r2'}))]);
    for (const pauseMs of [660, ...Array(60).fill(40)]) {
      board.wait(pauseMs);
      board.hit('y');
    }
    expect(board.screen()).toContain('held down');
    expect(board.answers()).toEqual([{id: 'r1', decision: 'allow'}]);
  });

  test('pasted text decides nothing, marked or not', () => {
    const board = openBoard([asking(aRequest({offers: OFFERS}))]);
    board.wait();
    board.send({kind: 'paste', text: 'y'});
    expect(board.screen()).toContain('Pasted text does nothing');
    for (const name of ['a', 'N', 'n', 'y']) board.hit(name, true);
    board.hit('n');
    expect(board.screen()).toContain('as pasted text does');
    expect(board.answers()).toEqual([]);
  });

  test('after the screen was away, the wait starts again', () => {
    const board = openBoard([asking(aRequest())]);
    board.wait();
    board.send({kind: 'hidden'});
    board.hit('y');
    expect(board.answers()).toEqual([]);
  });

  test('when a request closes during the typing, the rest of the text is no command', () => {
    const board = openBoard([asking(aRequest())]);
    board.press('N');
    board.receive([asking(aRequest({id: 'r2'}))]);
    board.press('y', 'q', 's', 'm');
    expect(board.screen()).toContain('closed while you typed');
    expect(board.effects).toEqual([]);
  });

  test('an opened request that is answered elsewhere says so', () => {
    const board = openBoard([asking(aRequest())]);
    board.press('space');
    board.receive([aSession()]);
    expect(board.screen()).toContain('answered elsewhere');
  });
});
