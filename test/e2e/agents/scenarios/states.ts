import {expect} from 'vitest';
import {createGate} from '../../support/messages-api.ts';
import {waitPastQueue} from '../../support/codex.ts';

/** Starts a turn that the API holds, and gives the gate and the row. */
export async function startHeldTurn(user, text) {
  const [gate, startMs] = [createGate(), Date.now()];
  await user.prompt([user.steps.say(text, gate)]);
  await user.waitFor(() => gate.reached);
  // A prompt right after a turn can read as that turn going on, until the agent has stored the new one.
  return {gate, row: await user.waitForState('working', ({sinceMs}) => sinceMs >= startMs)};
}

export const stateScenarios = {
  async turn(user) {
    const {gate} = await startHeldTurn(user, 'All is well.\nMore follows.');
    await user.waitForState('working', ({detail}) => detail.startsWith('please'));
    gate.open();
    const row = await user.waitForState('done', ({title, context, model}) => title && context && model);
    expect(row).toMatchObject({
      agent: user.agent.id,
      model: user.agent.model,
      cwd: `${user.sandbox.home}/proj`,
      detail: 'All is well.',
      unseen: true,
    });
    expect(row.context.tokens).toBeGreaterThan(1000);
    await user.alerts.waitFor('proj finished');
  },

  async permission(user) {
    const {shell, say} = user.steps;
    const command = 'touch started; until [ -e go ]; do sleep 0.1; done';
    await user.prompt([shell(command), say('It ran.')]);
    await user.waitForRequest('approval', command, 'allow');
    expect(user.needAlerts().at(-1).title).toBe('proj needs permission');
    await user.acceptDialog(user.agent.screen.permission);
    await user.waitFor(() => user.hasFile('started'));
    await user.waitForState('working', ({requests}) => requests.length === 0);
    user.sandbox.write('proj/go', '');
    await user.waitForDone('It ran.');
  },

  async question(user) {
    const {question, say} = user.steps;
    await user.prompt([question('Which database?', ['Postgres', 'SQLite']), say('Postgres it is.')]);
    await user.waitForRequest('question', 'Which database?', 'answer');
    await user.acceptDialog(user.agent.screen.question);
    expect(await user.waitForDone('Postgres it is.')).toMatchObject({requests: []});
  },

  async interrupt(user) {
    await startHeldTurn(user, 'Never finished');
    const states = user.recordStates();
    await user.pane.waitForText(user.agent.screen.busy);
    await user.interrupt();
    expect(await user.waitForState('idle')).toMatchObject({unseen: false});
    // A turn's start can arrive from two files, and the second may give `working` a new episode.
    expect(states().join(' ')).toMatch(/^(working )?idle$/);
  },

  async error(user) {
    const states = user.recordStates();
    await user.prompt([user.steps.failure('That model is retired.')]);
    await user.waitForNeed('error', ({detail}) => detail.includes('That model is retired.'));
    expect(states()).not.toContain('done');
  },

  async retry(user) {
    const [gate, states] = [createGate(), user.recordStates()];
    await user.prompt(user.steps.failOnceBefore(user.steps.say('Through at last.', gate)));
    await user.waitFor(() => gate.reached);
    await user.waitForState('working');
    gate.open();
    await user.waitForDone('Through at last.');
    expect(states()).toEqual(['working', 'done']);
  },

  async subagent(user) {
    const {subagent, shell, say} = user.steps;
    const [gate, states] = [createGate(), user.recordStates()];
    await user.prompt([
      subagent([shell('touch by-subagent'), say('The subagent ends.', gate)]),
      say('Delegated.'),
    ]);
    const {requests} = await user.waitForRequest('approval', 'touch by-subagent', 'allow');
    expect(requests[0].subagent).toEqual(expect.any(String));
    if (user.can('allow') && !user.agent.keepsSubagentDialog)
      expect(await user.stream.answer(requests[0].id, {decision: 'allow'})).toBe('sent');
    else await user.acceptDialog(user.agent.screen.permission);
    await user.waitFor(() => gate.reached && user.hasFile('by-subagent'));
    await user.waitForState(['working', 'background'], (row) => row.requests.length === 0);
    expect(states()).not.toContain('done');
    gate.open();
    expect((await user.waitForState('done')).detail).not.toBe('The subagent ends.');
  },

  async compaction(user) {
    const gate = createGate();
    user.agent.holdCompaction(gate);
    await waitPastQueue();
    const states = user.recordStates();
    await user.submit('/compact');
    await user.waitFor(() => gate.reached);
    await user.waitForState('compacting');
    gate.open();
    await user.waitForState('idle');
    expect(states()).not.toContain('done');
  },
};
