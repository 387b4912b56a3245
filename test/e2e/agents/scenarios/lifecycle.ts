import {expect} from 'vitest';
import {START_TIMEOUT_MS} from '../user.ts';

/** Runs a turn, and gives its row and all that the agent sent to the model for it. */
async function converse(user, text) {
  const prompt = await user.prompt([user.steps.say(text)]);
  const row = await user.waitForDone(text);
  const sent = user.agent.api.requests
    .map((body) => JSON.stringify(body))
    .filter((body) => body.includes(prompt));
  return {row, sent: sent.join()};
}

/** An agent stores a reply a moment after the turn ends. The board shows its second line only once it has. */
async function converseUntilStored(user, text, secondLine) {
  await user.prompt([user.steps.say(`${text}\n\n${secondLine}`)]);
  const row = await user.waitForDone(text);
  await user.board.waitForText(secondLine);
  return row;
}

const waitForNoRow = (user) => user.waitFor(() => user.stream.sessions().length === 0);

export const lifecycleScenarios = {
  async kill(user) {
    const {conversationId} = await converseUntilStored(user, 'Remember the otter.', 'It has a den.');
    await user.pane.waitForNoText(user.agent.screen.busy);
    process.kill(user.pid, 'SIGKILL');
    await waitForNoRow(user);
    await user.board.waitForText(/closed/i);
    expect((await user.sandbox.status()).closed).toContainEqual(
      expect.objectContaining({agent: user.agent.id, conversationId, project: 'proj', state: 'done'}),
    );
  },

  async resume(user) {
    const {tmux, sandbox} = user;
    const listPanes = async () => (await tmux.tmux('list-panes', '-a', '-F', '#{pane_id}')).split('\n');
    const before = await listPanes();
    const env = {TMUX: `${tmux.socket},0,0`, TMUX_PANE: user.board.id};
    const [{id}] = (await sandbox.status()).closed;
    await sandbox.bellboard(['resume', id], {env, reject: true});
    user.pane = tmux.paneOf((await listPanes()).find((pane) => !before.includes(pane)));
    user.pid = await user.pane.pid();
    await user.waitFor(
      async () => (await user.pane.screen()).includes('Remember the otter.'),
      START_TIMEOUT_MS,
    );
    await user.pane.waitForText(user.agent.screen.ready);
    expect((await converse(user, 'I am back.')).sent).toContain('Remember the otter.');
    expect((await sandbox.status()).closed).not.toContainEqual(expect.objectContaining({id}));
  },

  async fork(user) {
    const before = await converseUntilStored(user, 'Before the fork.', 'Both sides keep this.');
    await user.agent.fork(user);
    const {row, sent} = await converse(user, 'After the fork.');
    expect(sent).toContain('Before the fork.');
    expect(row.conversationId).not.toBe(before.conversationId);
  },

  async newConversation(user) {
    const before = await user.converse('The old conversation.');
    await user.pane.waitForText('The old conversation.');
    await user.submit(user.agent.commands.newConversation);
    await user.pane.waitForNoText('The old conversation.');
    await user.pane.waitForText(user.agent.screen.ready);
    await user.waitForState('idle');
    const {row, sent} = await converse(user, 'The new conversation.');
    expect(sent).not.toContain('The old conversation.');
    expect(row.conversationId).not.toBe(before.conversationId);
  },

  async exit(user) {
    const {conversationId} = await user.waitForState(['done', 'idle']);
    await user.submit(user.agent.commands.exit);
    if (user.agent.keepsForkedSession) {
      await user.pane.waitForText('Before the fork.');
      await user.waitForState(['done', 'idle'], (row) => row.conversationId !== conversationId);
      await user.submit(user.agent.commands.exit);
    }
    // tmux sometimes misses the exit status of a resumed agent, and then keeps its dead pane.
    const listPanes = () => user.tmux.tmux('list-panes', '-a', '-F', '#{pane_id} #{pane_dead}');
    await user.waitFor(async () => !(await listPanes()).includes(`${user.pane.id} 0`));
    await waitForNoRow(user);
    expect((await user.sandbox.status()).closed).not.toContainEqual(
      expect.objectContaining({conversationId}),
    );
  },
};
