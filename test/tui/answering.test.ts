import {describe, expect, test} from 'vitest';
import {aRequest, aSession} from '../support/builders.ts';
import {aQuestion, asking, openBoard, sessionsOf} from './driver.ts';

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

  test('> denies with a message, in which letters are only text', () => {
    const board = openBoard([asking(aRequest())]);
    board.press('>', 'enter');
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

  test('one that takes only its choices offers no typed answer', () => {
    const board = openBoard([asking(aQuestion({...colour, isChoiceOnly: true}))]);
    board.press('>');
    expect(board.screen()).toContain('only one of its choices');
    expect(board.screen()).not.toMatch(/Type something|> type/);
    board.press('3', '2');
    expect(board.answers()).toEqual([{id: 'r1', decision: 'reply', replies: [['Blue']]}]);
  });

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
    expect(board.screen()).toContain('⏎ next question');
    board.press('enter', '1', '4');
    board.type('Tiny');
    expect(board.screen()).toContain('⏎ send');
    board.press('enter');
    expect(board.answers()[0].replies).toEqual([['Teal'], ['S', 'Tiny']]);
  });
});

describe('a queue', () => {
  /** Five sessions with two requests each. Flagged commands do not count as read in their rows. */
  function openQueue() {
    const requestsOf = (number) =>
      ['a', 'b'].map((name) => aRequest({id: number + name, command: `rm -rf ${name}`}));
    const sessions = sessionsOf(
      ...[1, 2, 3, 4, 5].map((number) => ({state: 'approval', requests: requestsOf(number)})),
    );
    const board = openBoard(sessions);
    const isWaiting = ({id}) => !board.answers().some((answer) => answer.id === id);
    const closeAnswered = () =>
      board.receive(sessions.map((each) => ({...each, requests: each.requests.filter(isWaiting)})));
    return {
      board,
      closeAnswered,
      answered: () =>
        board
          .answers()
          .map(({id}) => id)
          .join(' '),
    };
  }

  test('ten requests from five sessions take ten presses of y', () => {
    const {board, closeAnswered, answered} = openQueue();
    for (let count = 0; count < 10; count++) {
      board.press('y');
      closeAnswered();
    }
    expect(answered()).toBe('1a 1b 2a 2b 3a 3b 4a 4b 5a 5b');
  });

  test('tab sends an answer early and skips no request', () => {
    const {board, closeAnswered, answered} = openQueue();
    for (let count = 0; count < 3; count++) {
      board.wait(400);
      board.type('y⇥', 50);
      closeAnswered();
    }
    expect(answered()).toBe('1a 1b 2a');
  });

  test('an arrow sends an answer early, and moves from the answered row', () => {
    const {board, answered} = openQueue();
    board.wait();
    board.hit('y');
    board.hit('down');
    expect([answered(), board.selected()]).toEqual(['1a', 's2']);
  });

  test('a request that arrives after the last answer takes the selection', () => {
    const [first, second] = sessionsOf({state: 'approval', requests: [aRequest()]}, {});
    const board = openBoard([first, second]);
    board.press('y');
    board.receive([
      {...second, state: 'approval', requests: [aRequest({id: 'r2'})]},
      {...first, requests: []},
    ]);
    board.press('y');
    expect(board.answers().map(({id}) => id)).toEqual(['r1', 'r2']);
  });

  test('y on a row with nothing to answer selects a request, says so, and does not answer it', () => {
    const board = openBoard(sessionsOf({state: 'approval', requests: [aRequest()]}, {}));
    board.press('j', 'y');
    expect(board.screen()).toContain('Selected the request of project-1');
    expect([board.selected(), board.answers()]).toEqual(['s1', []]);
  });

  test('y on a request that only its terminal can answer says so when it moves on', () => {
    const board = openBoard(
      sessionsOf(
        {state: 'approval', requests: [aRequest({status: 'terminal-only'})]},
        {state: 'approval', requests: [aRequest({id: 'r2'})]},
      ),
    );
    board.press('y');
    expect(board.screen()).toContain('Answer project-1 in its terminal. Selected the request of project-2.');
    expect(board.answers()).toEqual([]);
  });

  test('y once a second answers every request', () => {
    const {board, closeAnswered, answered} = openQueue();
    board.wait();
    for (let count = 0; count < 10; count++) {
      board.hit('y');
      board.wait(550);
      closeAnswered();
      board.wait(450);
    }
    expect(answered()).toBe('1a 1b 2a 2b 3a 3b 4a 4b 5a 5b');
  });

  test('y before the hook has delivered a request does not claim that only the terminal has it', () => {
    const board = openBoard([asking([])]);
    board.hit('y');
    expect(board.screen()).toContain('The request is not here yet');
    board.wait(2000);
    board.hit('y');
    expect(board.screen()).toContain('Only its terminal shows this request');
  });

  test('y every 0.6 s on a chain of requests is never refused twice in a row', () => {
    const board = openBoard([asking(aRequest({id: 'r0'}))]);
    let outcomes = '';
    board.wait(600);
    for (let count = 0; count < 10; count++) {
      board.hit('y');
      outcomes += board.screen().includes('Allowing…') ? 'y' : '-';
      board.wait(550);
      board.receive([asking(aRequest({id: `r${board.answers().length}`}))]);
      board.wait(50);
    }
    expect(outcomes).toBe('y-y-y-y-y-');
  });
});

describe('a request must have been readable', () => {
  test.each([
    [399, 'only just appeared', []],
    [400, 'rm -rf /', [{id: 'r2', decision: 'deny'}]],
  ])('it needs 400 ms on screen: a key after %i ms', (ms, text, answers) => {
    const board = openBoard([aSession()]);
    board.wait();
    board.receive([asking(aRequest({id: 'r2', command: 'rm -rf /'}))]);
    board.wait(ms);
    board.hit('n');
    board.wait();
    expect(board.screen()).toContain(text);
    expect(board.answers()).toEqual(answers);
  });

  const warned = {context: {warnings: [{flag: 'other folder', text: 'It runs in /srv.'}]}};
  test.each([
    ['a short command', {}, 1],
    ['a command with a reason', {fields: [{name: 'reason', value: 'It needs to write.'}]}, 1],
    ['a flagged command', {command: 'rm -rf x'}, 0],
    ['a command with a warning', warned, 0],
    ['a command that its row cuts', {command: `echo ${'long '.repeat(15)}line`}, 0],
    ['a command with further input', {fields: [{name: 'dangerouslyDisableSandbox', value: 'true'}]}, 0],
  ])('tab, 0.3 s and y on %s that stood in its row', (_what, fields, count) => {
    const board = openBoard(
      sessionsOf(
        {state: 'approval', requests: [aRequest()]},
        {state: 'approval', requests: [aRequest({id: 'r2', ...fields})]},
      ),
    );
    board.wait(3000);
    board.type('⇥y', 300);
    board.wait();
    expect(board.answers()).toHaveLength(count);
  });

  const next = aRequest({id: 'r2', command: 'npm publish'});
  const other = asking(next, {id: 'other', number: 2});
  test.each([
    ['its session asks again', [asking(next)]],
    ['its queue moves up', [asking([aRequest({status: 'sent'}), next])]],
    ['another need takes the selection', [other, aSession()]],
    ['its session ends', [other]],
    ['its text changes', [asking({...next, id: 'r1'})]],
  ])('the request after one that closed elsewhere needs a second, when %s', (_how, after) => {
    const board = openBoard([asking(aRequest()), other]);
    board.wait();
    board.receive(after);
    board.wait(450);
    board.hit('y');
    expect(board.screen()).toContain('That request closed');
    board.wait(550);
    board.hit('y');
    board.wait();
    expect(board.actions()).toMatchObject([{request: {summary: 'npm publish'}}]);
  });

  test('a request that comes three seconds after another closed has not replaced it', () => {
    const board = openBoard([asking(aRequest())]);
    board.receive([aSession()]);
    board.wait(3000);
    board.receive([asking(next)]);
    board.press('y');
    expect(board.answers()).toHaveLength(1);
  });

  test('a board that nobody uses keeps no timer running', () => {
    const board = openBoard([asking(aRequest()), other]);
    board.press('j');
    board.wait(3000);
    expect(board.timerCount()).toBe(0);
  });

  test('after the user was away from the board, the wait starts again', () => {
    const board = openBoard([asking(aRequest())]);
    board.wait();
    board.send({kind: 'returned'});
    board.hit('y');
    board.wait();
    expect(board.answers()).toEqual([]);
  });

  test('when a request closes during the typing, the rest of the text is no command', () => {
    const board = openBoard([asking(aRequest())]);
    board.press('>');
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
