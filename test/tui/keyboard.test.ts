import fc from 'fast-check';
import {describe, expect, test} from 'vitest';
import {aRequest} from '../support/builders.ts';
import {aQuestion, aReportOf, asking, openBoard, REPLIES_ON, sessionsOf} from './driver.ts';

const TYPING = 'You are typing into bellboard';
const LONG = Array.from({length: 40}, (_, index) => `echo ${index}`).join('\n');
const offers = [{kind: 'rule', text: 'Allow Bash(rm *)'}];
const drop = {text: 'The old tables?', options: ['Drop them', 'Keep them']};
const locationChoices = [10, 20].map((pid) => ({env: {}, pid, name: 'tmux', attach: null}));
const waitingWith = (request) => ({state: 'approval', requests: [request]});

const ROWS = {
  command: waitingWith(aRequest({command: 'rm -rf data', offers})),
  longCommand: waitingWith(aRequest({command: LONG, offers})),
  write: waitingWith(
    aRequest({body: {type: 'file', path: 'a', content: 'b'}, offers: [{kind: 'mode', text: 'Accept edits'}]}),
  ),
  plan: waitingWith(aRequest({kind: 'plan', body: {type: 'plan', plan: 'Rewrite it'}, offers})),
  question: waitingWith(aQuestion(drop)),
  twoQuestions: waitingWith(aQuestion(drop, drop)),
  multipleChoice: waitingWith(aQuestion({...drop, multiple: true})),
  finished: {state: 'done', unseen: true},
  working: {state: 'working'},
  unplaced: {locationChoices},
};

function boardWith(row, options = {}) {
  // A request in the second row would take the selection from a first row that has none.
  const second = ROWS[row].requests ? waitingWith(aRequest({id: 'r2'})) : {...REPLIES_ON, state: 'working'};
  const board = openBoard(
    sessionsOf({...ROWS[row], ...REPLIES_ON}, {...second, conversationId: 'c2'}, {}),
    options,
  );
  board.wait(2000);
  return board;
}

describe('typed text', () => {
  test.each([
    ['you', 'command'],
    ['add a test⏎', 'command'],
    ['again⏎', 'write'],
    ['do not drop them⏎', 'question'],
    ['now fix', 'command'],
    ['then make', 'command'],
    ['README', 'command'],
    ['now run tests', 'finished'],
    ['quick fix⏎', 'command'],
    ['No thanks⏎', 'command'],
    ['y⏎', 'command'],
    ['y⏎', 'question'],
    ['a⏎', 'command'],
    ['y⌫n', 'command'],
    ['k⏎', 'finished'],
    [' ⏎', 'question'],
    ['ll⏎', 'finished'],
    ['gn', 'command'],
    ['Um', 'command'],
    ['Un', 'command'],
    ['x⏎', 'finished'],
    ['js', 'finished'],
    ['x > 3⏎', 'command'],
    ['2 more⏎', 'finished'],
    ['x > 3⏎', 'finished'],
    ['x>3⏎', 'finished'],
    ['a->b⏎', 'working'],
    ['ls > out⏎', 'working'],
    ['✎✂', 'working'],
    ['j✎✂', 'working'],
    ['✂y⏎', 'working'],
    ['✂✂✂', 'working'],
    ['N⏎', 'command'],
    ['ok⏎', 'command'],
    ['go on⏎', 'command'],
    ['k thx⏎', 'command'],
    ['? what⏎', 'command'],
    ['u there⏎', 'command'],
    ['git status⏎', 'command'],
    ['да⏎', 'command'],
  ])('"%s" on a %s row does nothing, and the board says so', (text, row) => {
    for (const gapMs of [0, 130, 400]) {
      const board = boardWith(row);
      const withoutAges = () => board.lines().slice(0, -2).join('\n').replaceAll(/\ds/g, '');
      const before = withoutAges();
      board.type(text, gapMs);
      expect(board.screen()).toContain(TYPING);
      expect(withoutAges()).toBe(before);
      board.wait(5000);
      expect(board.actions()).toEqual([]);
    }
  });

  const WORDS =
    `a an and add again yes y you yay n no now No my make me M so s see ok k kk go gg gn just j x xs
    up us U l ls ll q quick quit I it the 1 2 3 42 1. ? /clear - é ú 字 run fix -> => 2>&1 a> a>b⏎ ll>x⏎ 1>2⏎ n>0⏎ U>1⏎ y>x⏎ ✂✎ ✎✂ ✂k ✂⇥`.split(
      /\s+/,
    );
  const word = fc.oneof(
    fc.constantFrom(...WORDS),
    fc.constantFrom(...WORDS).map((text) => text.toUpperCase()),
    fc.string({
      unit: fc.constantFrom(...'ynamMsqjkgGxUulN123?/⌫⏎eot>✂✎'.split('')),
      minLength: 1,
      maxLength: 4,
    }),
  );
  // One key, or movement and then one key, is how commands are given. Enter cannot start a sentence.
  // Ctrl-S has no meaning, and > after movement opens a field that takes the rest of the text.
  const isCommand = (text) =>
    /^(?:[jkgGxU ]*[jkgG ][jkgGxU ]*)?>/.test(text.replaceAll('✎', '')) ||
    /^[jkgGxU ✎]*(?:[^✂]✎*$|⏎|[jkgGxU ]✂$)/.test(text) ||
    /^(?:[jkgGxU ]*.$|[jkgGxU ]*⏎)/.test(text) ||
    /^[jkgGxUul?/⏎⌫\d -]*[qú]$/.test(text);
  const sentence = fc
    .tuple(
      fc.constantFrom('', '', ' '),
      fc.array(word, {minLength: 1, maxLength: 4}),
      fc.constantFrom('', '⏎'),
    )
    .map(([start, words, end]) => start + words.join(' ') + end)
    .filter((text) => !isCommand(text));
  const VIEWS = [[], ['space'], ['y'], ['a'], ['u'], ['l'], ['?'], ['/'], ['enter'], ['j']];

  test('no sentence has an effect, at any speed, in any view, for any kind of request', () => {
    const property = fc.property(
      sentence,
      fc.infiniteStream(fc.oneof(fc.integer({min: 0, max: 400}), fc.constant(400))),
      fc.constantFrom(...Object.keys(ROWS)),
      fc.constantFrom(...VIEWS),
      fc.constantFrom('board', 'popup'),
      (text, gaps, row, opening, mode) => {
        const board = boardWith(row, {mode, width: 60, height: 16});
        board.press(...opening);
        if (opening[0] === 'u') {
          // Enter would now jump to the session under the cursor.
          board.receiveReport({report: aReportOf('c1')});
          board.press('left');
        }
        expect(board.screen().includes('project-1 live')).toBe(opening[0] === 'u');
        board.wait(2000);
        board.effects.length = 0;
        for (const character of text) {
          board.type(character);
          // Quitting early would hand the rest of the text to the shell.
          expect(board.actions()).toEqual([]);
          board.wait(gaps.next().value);
        }
        board.wait(5000);
        expect(board.actions().filter(({kind}) => kind !== 'quit')).toEqual([]);
      },
    );
    fc.assert(property, {seed: 1, numRuns: 700});
  });

  test('the lock ignores Enter and Space, and ends with a pause of a second or with Esc', () => {
    const board = boardWith('command');
    board.type('hi');
    board.type(' ⏎y', 900);
    expect(board.effects).toEqual([]);
    board.wait(1000);
    board.press('n');
    board.type('hi');
    board.hit('escape');
    board.hit('enter');
    expect(board.actions().map(({kind}) => kind)).toEqual(['answer', 'jump']);
  });

  test('Enter long after a sentence confirms no menu that the sentence opened', () => {
    const board = boardWith('command');
    board.press('a');
    board.type('test', 130);
    board.wait(3000);
    board.press('enter');
    expect(board.answers()).toEqual([]);
  });

  test('pasted text decides nothing, marked or not', () => {
    const board = boardWith('command');
    board.send({kind: 'paste', text: 'y'});
    expect(board.screen()).toContain('Pasted text does nothing');
    board.hit('enter');
    board.wait();
    for (const name of ['y', 'tab']) board.hit(name, true);
    board.wait();
    expect(board.effects).toEqual([]);
  });

  test.each(['k thx⏎', 'xml'])('"%s" leaves an unseen result unseen', (text) => {
    const board = boardWith('finished');
    board.type(text, 130);
    expect(board.effects.map(({session, seen}) => [session.id, seen])).toEqual([
      ['s1', true],
      ['s1', false],
    ]);
  });

  test.each(['/compact⏎', '/clear⏎ then more'])('"%s" leaves no row hidden', (text) => {
    const board = boardWith('command');
    board.type(text, 130);
    board.wait(5000);
    expect(board.screen()).toContain('$ rm -rf data');
    expect(board.actions()).toEqual([]);
  });

  test('Ctrl-C quits a locked board', () => {
    const board = boardWith('command');
    board.type('hi');
    board.hit('ctrl-c');
    expect(board.effects).toEqual([{kind: 'quit'}]);
  });
});

describe('a key that stands alone', () => {
  test.each([
    ['y', 'Allowing…', 'answer'],
    ['n', 'Denying…', 'answer'],
    ['m', 'Muting…', 'mute'],
    ['M', 'Muting…', 'mute'],
    ['2', 'Jumping to project-2…', 'jump'],
    ['s', 'Starting setup…', 'setup'],
    ['q', 'Quitting…', 'quit'],
  ])('%s shows "%s" at once, and acts after half a second', (key, text, kind) => {
    const board = boardWith('command');
    board.hit(key);
    expect(board.screen()).toContain(text);
    board.wait(499);
    expect(board.effects).toEqual([]);
    board.wait(1);
    expect(board.effects).toMatchObject([{kind}]);
  });

  test.each(['enter', 'escape', 'space', 'backspace', 'f12', 'y', 'j'])('%s cancels it', (key) => {
    const board = boardWith('command');
    board.hit('y');
    board.hit(key);
    board.wait(5000);
    expect(board.effects).toEqual([]);
  });

  test.each([
    ['j⏎', 'jump'],
    ['jy', 'answer'],
    ['jn', 'answer'],
    ['xjm', 'mute'],
    [' y', 'answer'],
    ['jq', 'quit'],
  ])('harmless keys may come just before it: "%s"', (keys, kind) => {
    const board = boardWith('command');
    board.type(keys, 100);
    board.wait();
    expect(board.actions()).toMatchObject([{kind}]);
  });

  test.each([
    ['is replaced', aRequest({id: 'r2'})],
    ['changes its text', aRequest({command: 'rm -rf /'})],
    ['is answered by another board', aRequest({status: 'sent'})],
  ])('nothing is sent when the request %s during the delay', (_how, request) => {
    const board = openBoard([asking(aRequest())]);
    board.wait();
    board.hit('y');
    board.receive([asking(request)]);
    board.wait(5000);
    expect(board.screen()).toContain('nothing was sent');
    expect(board.effects).toEqual([]);
  });

  test('a request that jumps the queue during the delay does not get the answer', () => {
    const board = openBoard([asking(aRequest())]);
    board.wait();
    board.hit('y');
    board.receive([asking([aRequest({id: 'r0'}), aRequest()])]);
    board.wait();
    expect(board.answers()).toEqual([{id: 'r1', decision: 'allow'}]);
  });

  test.each([200, 499, 500, 660, 1000, 2000])(
    'a held key answers at most one request, with a repeat delay of %i ms',
    (delayMs) => {
      for (const [key, opening, row] of [
        ['y', [], 'command'],
        ['n', [], 'command'],
        ['y', [], 'longCommand'],
        ['1', ['y'], 'question'],
        ['enter', ['a'], 'command'],
      ] as any) {
        const board = boardWith(row);
        board.press(...opening);
        for (const gapMs of [delayMs, ...Array(50).fill(90)]) {
          board.hit(key);
          board.wait(gapMs);
        }
        board.wait(5000);
        expect(board.answers().length).toBeLessThanOrEqual(1);
      }
    },
  );

  test('N opens the field for a denial after the delay', () => {
    const board = boardWith('command');
    board.hit('N');
    expect(board.screen()).toContain('Opening the text field…');
    board.wait(500);
    board.type('use git⏎', 100);
    expect(board.answers()).toEqual([{id: 'r1', decision: 'deny', message: 'use git'}]);
  });

  test('a y that comes before the next request does not stop the selection from moving there', () => {
    const board = openBoard(sessionsOf(waitingWith(aRequest()), {}));
    board.press('y');
    const answered = waitingWith(aRequest({status: 'sent'}));
    board.receive(sessionsOf(answered, {}));
    board.press('y');
    expect(board.screen()).toContain('This is already answered');
    board.receive(sessionsOf(answered, waitingWith(aRequest({id: 'r2'}))));
    board.press('y');
    expect(board.answers().map(({id}) => id)).toEqual(['r1', 'r2']);
  });

  test('> opens the field for an answer at once, and a digit opens it after the delay', () => {
    const board = boardWith('question');
    board.press('y');
    board.type('3 apples⏎', 100);
    board.wait();
    board.type('>pears⏎', 100);
    expect(board.answers()).toEqual([{id: 'r1', decision: 'reply', replies: [['pears']]}]);
  });
});
