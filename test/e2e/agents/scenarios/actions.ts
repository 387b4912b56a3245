// `allow` presses the board's key. The other actions go through `bellboard stream`, which calls the same code and
// has no wait for the reader.
import {expect} from 'vitest';
import {createTmux} from '../../../support/tmux.ts';
import {startHeldTurn} from './states.ts';

/** Has the agent ask to create this file, and gives the request. The turn then ends with `ending`. */
async function askToCreate(user, file, ending) {
  await user.prompt([user.steps.shell(`touch ${file}`), user.steps.say(ending)]);
  await user.pane.waitForText(user.agent.screen.permission);
  return (await user.waitForRequest('approval', `touch ${file}`, 'allow')).requests[0];
}

const countInLastRequest = (user, text) =>
  JSON.stringify(user.agent.api.requests.at(-1)).split(text).length - 1;

export const actionScenarios = {
  async allow(user) {
    await askToCreate(user, 'allowed', 'It was allowed.');
    await user.board.waitForText(/touch allowed[^]*y allow/);
    await user.board.decide('y', 'It was allowed.');
    await user.waitForDone('It was allowed.');
    expect(user.hasFile('allowed')).toBe(true);
    await user.pane.waitForNoText(user.agent.screen.permission);
  },

  async deny(user) {
    const {id} = await askToCreate(user, 'denied', 'It was denied.');
    expect(await user.stream.answer(id, {decision: 'deny'})).toBe('sent');
    const row = await (user.agent.denialEndsTurn
      ? user.waitForState('idle')
      : user.waitForDone('It was denied.'));
    expect(row.requests).toEqual([]);
    await user.pane.waitForNoText(user.agent.screen.permission);
    expect(user.hasFile('denied')).toBe(false);
  },

  async denyWithMessage(user) {
    const {id} = await askToCreate(user, 'explained', 'It was explained.');
    expect(await user.stream.answer(id, {decision: 'deny', message: 'use mkdir, 请'})).toBe('sent');
    await user.waitFor(() => user.agent.api.received('use mkdir, 请'));
    await user.waitForState('done');
    expect(user.hasFile('explained')).toBe(false);
  },

  async answer(user) {
    const {question, say} = user.steps;
    await user.prompt([question('Which colour?', ['Crimson', 'Indigo']), say('Indigo it is.')]);
    const {requests} = await user.waitForRequest('question', 'Which colour?', 'answer');
    expect(requests[0].body.questions[0].options).toMatchObject([{label: 'Crimson'}, {label: 'Indigo'}]);
    expect(await user.stream.answer(requests[0].id, {decision: 'reply', replies: [['Indigo']]})).toBe('sent');
    await user.waitForDone('Indigo it is.');
    // The question names both labels equally often, and the answer names only one.
    expect(countInLastRequest(user, 'Indigo')).toBeGreaterThan(countInLastRequest(user, 'Crimson'));
    await user.pane.waitForNoText(user.agent.screen.question);
  },

  async reply(user) {
    await user.pane.type('half typed');
    await user.pane.waitForText('half typed');
    const text = user.agent.script([user.steps.say('Thanks for the reply.')]);
    const row = await user.waitForState(['done', 'idle'], ({whyNoReply}) => whyNoReply === null);
    await user.stream.reply(row, text)('delivered');
    await user.waitForDone('Thanks for the reply.');
    expect(countInLastRequest(user, text)).toBe(1);
    expect(user.agent.api.received('half typed')).toBe(false);
    expect(await user.pane.waitForText(text)).toContain('half typed');
    await user.pane.press('C-u');
    await user.pane.waitForNoText('half typed');
  },

  async stop(user) {
    await startHeldTurn(user, 'Never finished');
    const row = await user.waitForState('working', ({whyNoStop}) => whyNoStop === null);
    await user.stream.reply(row, null)('delivered');
    expect(await user.waitForState('idle')).toMatchObject({unseen: false});
    await user.pane.waitForNoText(user.agent.screen.busy);
  },

  async conversation(user) {
    const prompt = await user.prompt([user.steps.say('Remember the walrus.\n\nIt has **two** tusks.')]);
    await user.waitForDone('Remember the walrus.');
    await user.board.waitForText('It has two tusks.');
    await user.board.waitForText(prompt);
  },

  async jump(user) {
    const {tmux, sandbox} = user;
    await tmux.open(['cat'], {session: 'elsewhere'});
    const outer = createTmux(sandbox, 'outer');
    await outer.open(['TMUX=', 'tmux', '-u', '-S', tmux.socket, 'attach', '-t', 'elsewhere'], {
      width: 120,
      height: 41,
    });
    const shownPane = () => tmux.tmux('list-clients', '-F', '#{pane_id}');
    await user.waitFor(shownPane);
    await sandbox.bellboard(['jump', 'proj'], {env: {TMUX: `${tmux.socket},0,0`}, reject: true});
    await user.waitFor(async () => (await shownPane()) === user.pane.id);
    await outer.tmux('kill-server');
  },
};
