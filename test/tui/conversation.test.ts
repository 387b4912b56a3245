import {expect, test} from 'vitest';
import {aRequest} from '../support/builders.ts';
import {asking, openBoard, sessionsOf} from './driver.ts';

/** The turns with these numbers, as a conversation. */
function turns(first: number, last: number) {
  const numbers = Array.from({length: last - first + 1}, (_, index) => first + index);
  const items = numbers.flatMap((number) => [
    {kind: 'prompt', text: `Prompt ${number}.`},
    {kind: 'message', text: `Message ${number}.\n\nSecond part of ${number}.\n\nEnd of ${number}.`},
  ]);
  return {items, hasEarlier: first > 1};
}

const twoSessions = () =>
  sessionsOf(
    {state: 'done', conversationId: 'a', detail: 'Summary of a'},
    {state: 'done', conversationId: 'b'},
  );

/** The lines between a page's rule and its footer. */
const pageOf = (board) => board.lines().slice(2, -2);

test('only the selected conversation is watched, and a late result of another never shows', () => {
  const board = openBoard(twoSessions());
  expect(board.screen()).toContain('Summary of a');
  board.receiveConversation(turns(1, 1));
  expect(board.screen()).toContain('End of 1.');
  board.press('j');
  board.send({kind: 'conversation', key: 's1:a', result: turns(1, 2)});
  expect(board.screen()).not.toContain('End of');
  board.press('?');
  expect(board.watches.map((watch) => watch?.target.conversationId)).toEqual(['a', 'b', undefined]);
});

test('after /clear the old conversation leaves the screen at once', () => {
  const board = openBoard(twoSessions());
  board.receiveConversation(turns(1, 1));
  board.receive(sessionsOf({state: 'idle', conversationId: 'new'}));
  expect(board.screen()).not.toContain('End of 1.');
  expect(board.watches.at(-1).target.conversationId).toBe('new');
});

test('a sidebar, and a board whose Ink has not loaded, read no conversation', () => {
  expect(openBoard(twoSessions(), {mode: 'sidebar', width: 140}).watches).toEqual([]);
  expect(openBoard(twoSessions(), {hasInk: false}).watches).toEqual([]);
});

test('a conversation that cannot be read says why, under the summary', () => {
  const board = openBoard(twoSessions());
  board.receiveConversation({problem: 'Privacy is strict.\u001B[2J'});
  expect(board.screen()).toMatch(/Summary of a\n\n +Privacy is strict\./);
  expect(board.screen()).not.toContain('\u001B');
});

test('a tall pane asks for more turns until it is full', () => {
  const board = openBoard(twoSessions(), {height: 60});
  board.receiveConversation(turns(37, 40));
  expect(board.watches.at(-1).turnCount).toBe(8);
  board.receiveConversation(turns(21, 40));
  expect(board.watches).toHaveLength(2);
  expect(board.screen()).toContain('End of 40.');
});

test('a wide screen has the conversation beside the rows, with the permission mode', () => {
  const board = openBoard(sessionsOf({conversationId: 'a', title: 'Slow checkout', permissionMode: 'plan'}), {
    width: 140,
  });
  board.receiveConversation(turns(1, 1));
  expect(board.screen()).toMatch(/project-1.* │ Slow checkout\n +│ .*plan mode/);
  expect(board.screen()).toMatch(/│ .*End of 1\./);
});

test('space opens the conversation at its end, and follows it', () => {
  const board = openBoard(twoSessions(), {height: 14});
  board.receiveConversation(turns(17, 20));
  board.press('space');
  expect(board.screen()).toContain('End of 20.');
  board.receiveConversation(turns(18, 21));
  expect(board.screen()).toContain('End of 21.');
});

test('scrolling to the top loads earlier turns, and neither they nor a new turn move the text', () => {
  const board = openBoard(twoSessions(), {height: 14});
  board.receiveConversation(turns(17, 20));
  board.press('space', 'g');
  expect(board.watches.at(-1).turnCount).toBe(8);
  const page = pageOf(board);
  board.receiveConversation(turns(13, 20));
  expect(pageOf(board)).toEqual(page);
  board.receiveConversation(turns(14, 21));
  expect(pageOf(board)).toEqual(page);
  board.press('pageup');
  expect(board.screen()).toContain('End of 16.');
});

test.each(['list', 'open'])('in the %s view, the reply field leaves the last message on screen', (view) => {
  const board = openBoard(sessionsOf({state: 'done', conversationId: 'a', whyNoReply: null}), {height: 18});
  board.receiveConversation(turns(1, 9));
  board.press(...(view === 'open' ? ['space'] : []), '>');
  expect(board.screen()).toMatch(/End of 9\.\n+ ╭─ Reply to/);
});

test('a call has the running mark only while its turn may still run', () => {
  const started = (summary) => ({kind: 'tool', tool: 'Bash', summary, status: 'started', changes: []});
  const prompt = (text) => ({kind: 'prompt', text});
  const items = [prompt('First.'), started('crashed'), prompt('Second.'), started('last'), prompt('Queued.')];
  const marks = (board) => board.screen().match(/. Bash \w+/g);
  const board = openBoard(sessionsOf({state: 'working', conversationId: 'a'}), {height: 40});
  board.receiveConversation({items, hasEarlier: false});
  expect(marks(board)).toEqual(['✗ Bash crashed', '◐ Bash last']);
  board.receive(sessionsOf({state: 'idle', conversationId: 'a'}));
  expect(marks(board)).toEqual(['✗ Bash crashed', '✗ Bash last']);

  const target = {id: 'c', host: null, agent: 'codex', conversationId: 'old', configDir: '/c', cwd: '/w/api'};
  const closed = [{...target, label: 'api', project: 'api', title: null, state: 'working', closedAtMs: 0}];
  const afterCrash = openBoard([], {closed, height: 40});
  afterCrash.receiveConversation({items, hasEarlier: false});
  expect(marks(afterCrash)).toEqual(['✗ Bash crashed', '✗ Bash last']);
});

test('a closed row shows its conversation, and space opens it', () => {
  const closed = {
    id: 'c',
    host: null,
    agent: 'claude',
    conversationId: 'old',
    configDir: '/c',
    cwd: '/w/ingest',
  };
  const board = openBoard([], {
    closed: [{...closed, label: 'ingest', project: 'ingest', title: null, state: 'done', closedAtMs: 0}],
  });
  board.receiveConversation(turns(1, 1));
  expect(board.screen()).toContain('End of 1.');
  board.press('space');
  expect(board.view().name).toBe('open');
  expect(board.screen()).toContain('End of 1.');
  board.press('space');
  expect(board.view().name).toBe('list');
});

test.each([40, 100, 140])(
  'at %i columns, what the agent said takes only the room that its request leaves',
  (width) => {
    const command = Array.from({length: 6}, (_, index) => `echo line-${index}`).join('\n');
    let screen = '';
    for (let height = 6; height < 26; height++) {
      const board = openBoard([asking(aRequest({command}), {conversationId: 'a'})], {width, height});
      const {request} = (board.frame().body as any).detail;
      if (board.watches.length > 0) board.receiveConversation(turns(1, 9));
      expect((board.frame().body as any).detail.request).toEqual(request);
      expect(board.lines()).toHaveLength(height);
      screen = board.screen();
    }
    expect(screen).toMatch(/End of 9\.\n.*╌+\n.*asks to run[^]*line-5/);
  },
);

test('a request that was not painted has not been readable, however long the rows were on screen', () => {
  const board = openBoard([asking(aRequest({command: 'rm -rf build'}))], {hasInk: false});
  board.wait(5000);
  board.press('n', 'y', 'y');
  board.loadInk();
  board.hit('y');
  board.wait();
  expect(board.answers()).toEqual([]);
  board.press('y');
  expect(board.answers()).toMatchObject([{decision: 'allow'}]);
});

test('pages that were turned before Ink loaded do not count as shown', () => {
  const command = Array.from({length: 60}, (_, index) => `echo line-${index}`).join('\n');
  const board = openBoard([asking(aRequest({command}))], {hasInk: false});
  board.press('space', 'pagedown', 'pagedown', 'pagedown');
  board.loadInk();
  board.press('y');
  expect(board.answers()).toEqual([]);
  expect(board.screen()).toContain('line-0');
});

test('a plan is shown as Markdown', () => {
  const plan = aRequest({kind: 'plan', body: {type: 'plan', plan: '# Steps\n\nKeep the **token** safe.'}});
  const screen = openBoard([asking(plan)]).screen();
  expect(screen).toContain('Keep the token safe.');
  expect(screen).not.toContain('# Steps');
});

test('the pid and the evidence are on the info page only', () => {
  const board = openBoard(sessionsOf({pid: 4242, evidence: 'status file'}));
  expect(board.screen()).not.toMatch(/4242|status file/);
  board.press('i');
  expect(board.screen()).toMatch(/pid 4242[^]*evidence +status file/);
  board.press('i');
  expect(board.view().name).toBe('list');
});
