import fc from 'fast-check';
import {describe, expect, test} from 'vitest';
import {UNCONFIRMED} from '../../src/approvals/model/reply-status.ts';
import {aRequest} from '../support/builders.ts';
import {aQuestion, openBoard, REPLIES_ON, sessionsOf} from './driver.ts';

const rows = (fields = {}) =>
  sessionsOf({...REPLIES_ON, state: 'done', ...fields}, {...REPLIES_ON, conversationId: 'c2'});
const ASKING = {state: 'approval', requests: [aRequest()]};
const receipt = (status, reason: string | null = null) =>
  rows({replies: [{id: 'reply-1', kind: 'text', status, reason}]});
const kinds = (board) => board.actions().map(({kind}) => kind);

function writing(text, fields = {}, options = {}) {
  const board = openBoard(rows(fields), options);
  board.press('>');
  board.type(text, 50);
  return board;
}

function sent(options = {}) {
  const board = writing('fix it', {}, options);
  board.press('enter');
  return board;
}

describe('writing', () => {
  test('the text is edited and sent to the selected conversation', () => {
    const board = writing('them');
    board.press('ctrl-a');
    board.type('fix ');
    board.press('end', 'alt-enter');
    board.send({kind: 'paste', text: 'q\n日本語\n'});
    expect(board.screen()).toMatch(/Reply to project-1[^]*> fix them/);
    board.press('enter');
    expect(board.replies()).toEqual([{to: 'c1', kind: 'text', text: 'fix them\nq\n日本語'}]);
  });

  test('a second reply can follow the first without a pause, but other text after Enter locks the board', () => {
    const board = writing('one⏎>two⏎and >three⏎');
    board.wait();
    expect(board.replies().map(({text}) => text)).toEqual(['one', 'two']);
  });

  test('each session keeps its draft, also after it was resumed', () => {
    const board = writing('one');
    board.press('escape', 'j', '>', '2', 'escape', 'k');
    expect(board.screen()).toContain('Draft: one');
    board.receive(rows({id: 'resumed'}));
    board.wait(5000);
    board.press('g', '>', '!', 'enter', 'j', '>', 'enter');
    expect(board.replies().map(({to, text}) => [to, text])).toEqual([
      ['c1', 'one!'],
      ['c2', '2'],
    ]);
  });

  test('where replies are off, the key says why and Enter jumps', () => {
    const board = writing('', {whyNoReply: 'Replies are off.'});
    expect(board.screen()).toContain('Replies are off. Press ⏎ to jump there.');
    board.press('enter');
    expect(kinds(board)).toEqual(['jump']);
  });

  test('on a question, the key types an answer', () => {
    const board = writing('Teal', {
      state: 'question',
      requests: [aQuestion({text: 'Colour?', options: ['Red']})],
    });
    board.press('enter');
    expect(board.answers()).toMatchObject([{replies: [['Teal']]}]);
  });

  test('a paste that the terminal did not mark neither opens the field nor sends', () => {
    const board = openBoard(rows());
    for (const key of ['>', 'a']) board.hit(key, true);
    board.hit('enter');
    board.press('escape', '>');
    for (const key of ['a', 'enter', 'b', 'enter']) board.hit(key, true);
    expect(board.actions()).toEqual([]);
    board.press('enter');
    expect(board.replies()).toMatchObject([{text: 'a\nb'}]);
  });

  test('an Enter that a slow connection delivers with the last letters sends, but only in an open field', () => {
    const enter = {kind: 'key', key: {name: 'enter', text: '', burst: true, endsTyping: true}};
    const [open, closed] = [writing('g'), openBoard(rows())];
    open.hit('o', true);
    for (const key of ['>', 'g', 'o']) closed.hit(key, true);
    for (const board of [open, closed]) board.send(enter);
    closed.wait();
    expect([open.replies(), closed.actions()]).toEqual([[{to: 'c1', kind: 'text', text: 'go'}], []]);
  });

  test('a paste that is too long is refused whole', () => {
    const board = writing('a');
    board.send({kind: 'paste', text: 'b'.repeat(100_000)});
    expect(board.screen()).toMatch(/more than 100000 characters/);
    board.press('enter');
    expect(board.replies()).toMatchObject([{text: 'a'}]);
  });
});

describe('the target of the text', () => {
  test('a request that arrives meanwhile is not answered, and must be read afterwards', () => {
    const board = writing('y');
    board.receive(rows(ASKING));
    board.press('y', 'n');
    board.hit('escape');
    board.hit('y');
    board.wait();
    expect(board.actions()).toEqual([]);
  });

  test('a denial whose request closes does not become a reply, and its text can be brought back', () => {
    const board = writing('no', ASKING);
    board.receive(rows());
    board.press('!', 'enter');
    expect(board.actions()).toEqual([]);
    board.press('>', 'ctrl-y');
    expect(board.screen()).toContain('> no█');
  });

  test.each([
    ['a request closed', ASKING, rows()],
    ['the conversation was cleared', {}, rows({conversationId: 'new'})],
    ['the session ended', {}, rows().slice(1)],
  ])('the field does not open just after %s', (_name, before, after) => {
    const board = openBoard(rows(before));
    board.wait();
    board.receive(after);
    board.type('>no⏎', 100);
    board.wait();
    expect(board.actions()).toEqual([]);
  });

  test("the field opens at once when the user's own stop has closed the request", () => {
    const board = openBoard(rows(ASKING));
    board.press('ctrl-x');
    board.wait();
    board.receive(
      rows({...ASKING, replies: [{id: 'reply-1', kind: 'stop', status: 'delivered', reason: null}]}),
    );
    board.receive(rows());
    board.type('>no⏎', 100);
    board.wait();
    expect(board.replies()).toMatchObject([{kind: 'stop'}, {text: 'no'}]);
  });

  test('after /clear the text is kept, and goes to the new conversation only on a second attempt', () => {
    const board = writing('go');
    board.receive(rows({conversationId: 'new'}));
    board.press('enter');
    expect(board.replies()).toEqual([]);
    expect(board.screen()).toContain('another conversation');
    board.press('>', 'enter');
    expect(board.replies()).toMatchObject([{to: 'new', text: 'go'}]);
  });

  test('when the session ends, the text stays on screen and reaches no other session', () => {
    const board = writing('go');
    board.receive(rows().slice(1));
    board.press('enter');
    expect(board.screen()).toMatch(/project-1 has ended[^]*> go/);
    expect(board.actions()).toEqual([]);
  });

  test('whatever changes meanwhile, text goes only where its field said when it opened', () => {
    const STATES = [
      {},
      {state: 'working'},
      ASKING,
      {conversationId: 'new'},
      {id: 'other', conversationId: 'c3'},
    ];
    const step = fc.oneof(
      {weight: 4, arbitrary: fc.constantFrom('>', '>', 'w', 'w', 'enter', 'enter', 'escape', 'up', 'down')},
      {weight: 1, arbitrary: fc.constantFrom(...STATES)},
    );
    const steps = fc.array(fc.tuple(step, fc.constantFrom(0, 600, 1100)), {minLength: 25, maxLength: 40});
    const seen = new Set();
    const property = fc.property(steps, (all) => {
      let sessions = rows();
      const board = openBoard(sessions);
      const findField = () => /╭─ Reply|Deny: /.exec(board.screen())?.[0];
      let opened;
      for (const [next, pauseMs] of all) {
        board.wait(pauseMs);
        const wasOpen = /╭─ |Deny: /.test(board.screen());
        if (typeof next === 'string') board.hit(next);
        else board.receive((sessions = rows(next)));
        const to = sessions.find(({id}) => id === board.selected())?.conversationId;
        if (!wasOpen && findField()) opened = {kind: findField() === 'Deny: ' ? 'answer' : 'reply', to};
        for (const {kind, session} of board.effects.splice(0).filter((each) => each.content ?? each.answer)) {
          expect({kind, to: session.conversationId}).toEqual(opened);
          seen.add(kind);
        }
      }
    });
    fc.assert(property, {seed: 1, numRuns: 100});
    expect(seen).toEqual(new Set(['answer', 'reply']));
  });
});

describe('what became of a reply', () => {
  test('it shows as sending, queued and delivered, and leaves no draft or timer', () => {
    const board = sent();
    expect(board.screen()).toContain('Sending the reply to project-1');
    board.receive(receipt('queued'));
    board.wait(60_000);
    expect(board.screen()).toContain('Reply queued for project-1');
    board.receive(receipt('delivered'));
    expect(board.screen()).toContain('Reply delivered to project-1');
    board.wait(10_000);
    expect(board.screen()).not.toMatch(/Draft|Reply/);
    expect(board.timerCount()).toBe(0);
  });

  test('a refusal keeps the text once, with the reason and the jump', () => {
    const board = sent({width: 140});
    board.receive(receipt('queued'));
    for (let count = 0; count < 2; count++) board.receive(receipt('refused', 'Esc removed it.'));
    expect(board.screen()).toContain('refused: Esc removed it. The text is kept as a draft. Press ⏎ to jump');
    board.press('j');
    expect(board.screen()).toContain('Reply to project-1 refused');
    board.press('k', '>', 'enter');
    expect(board.replies().map(({text}) => text)).toEqual(['fix it', 'fix it']);
  });

  test('a refusal leaves the next reply alone while it is being written', () => {
    const board = sent();
    board.press('>', 'b');
    board.receive(receipt('refused', 'No.'));
    expect(board.screen()).not.toContain('to jump');
    board.press('enter', '>', 'enter');
    expect(board.replies().map(({text}) => text)).toEqual(['fix it', 'b', 'fix it']);
  });

  test('the next board says that a reply was refused, until the session gets another prompt', () => {
    const replies = [{id: 'earlier', kind: 'text', status: 'refused', reason: 'Esc.', refusedAtMs: 5}];
    const board = openBoard(rows({replies, promptedAtMs: 4}));
    expect(board.screen()).toContain('Reply to project-1 refused: Esc.');
    board.press('j');
    expect(board.screen()).toContain('Reply to project-1 refused: Esc.');
    board.receive(rows({replies, promptedAtMs: 6}));
    expect(board.screen()).not.toContain('refused');
  });

  test('after a minute, a refusal from elsewhere shows only while its session is selected', () => {
    const replies = [{id: 'earlier', kind: 'text', status: 'refused', reason: 'Esc.', refusedAtMs: 0}];
    const board = openBoard(rows({replies}));
    board.wait(60_000);
    board.press('j');
    expect(board.screen()).not.toContain('refused');
    board.press('k');
    expect(board.screen()).toContain('Reply to project-1 refused: Esc.');
  });

  test('a reply that a stop cancelled is a plain draft, and other boards say nothing of it', () => {
    const replies = [
      {id: 'reply-1', kind: 'text', status: 'refused', reason: 'Stopped.', refusedAtMs: 0},
      {id: 'stop', kind: 'stop', status: 'delivered', reason: null},
    ];
    expect(openBoard(rows({replies})).screen()).not.toContain('refused');
    const board = sent();
    board.receive(rows({replies}));
    expect(board.screen()).toContain('kept as a draft');
    board.press('j');
    expect(board.screen()).not.toContain('refused');
    board.press('k');
    expect(board.screen()).toContain('Draft: fix it');
  });

  test('a reply that a host did not confirm is not called refused', () => {
    const board = sent();
    board.receive(receipt('refused', `On @box: ${UNCONFIRMED}`));
    expect(board.screen()).toContain('Reply to project-1 unconfirmed');
  });

  test('a late receipt takes back the draft that the timeout made', () => {
    const board = sent();
    board.receive(receipt('refused', UNCONFIRMED));
    expect(board.screen()).toContain('unconfirmed');
    board.receive(receipt('delivered'));
    board.press('>');
    expect(board.screen()).not.toContain('fix it');
  });

  test.each(['escape', 'alt-z', 'q', 'ctrl-c'])('after %s the popup closes only with the receipt', (key) => {
    const board = sent({mode: 'popup'});
    board.press(key);
    board.receive(receipt('sending'));
    expect(kinds(board)).toEqual(['reply']);
    board.receive(receipt('delivered'));
    expect(kinds(board)).toEqual(['reply', 'quit']);
  });

  test.each([
    ['a refusal', (board) => board.receive(receipt('refused', 'No.'))],
    ['silence', (board) => board.wait(20_000)],
    ['the end of the session', (board) => board.receive([])],
  ])('the popup stays open after %s', (_name, fail) => {
    const board = sent({mode: 'popup'});
    board.send({kind: 'quit'});
    fail(board);
    expect(board.screen()).toMatch(/refused|unconfirmed/);
    board.wait(60_000);
    expect(kinds(board)).toEqual(['reply']);
  });

  test('a second Ctrl-C does not wait', () => {
    const board = sent();
    board.press('ctrl-c', 'ctrl-c');
    expect(kinds(board)).toEqual(['reply', 'quit']);
  });
});
