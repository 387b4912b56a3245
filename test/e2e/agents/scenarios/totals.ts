// These scenarios add up what happened in all those before them.
import {expect} from 'vitest';
import {createGate} from '../../support/messages-api.ts';
import {START_TIMEOUT_MS} from '../user.ts';

async function expectUsageToMatchApi({sandbox, agent}) {
  const readTotals = async () =>
    JSON.parse((await sandbox.bellboard(['usage', '--all', '--json'])).stdout).totals;
  const sent = agent.api.totals(agent.recordedUsage);
  expect(sent.output).toBeGreaterThan(0);
  // OpenCode's plugin reads the database every 30 seconds.
  await expect.poll(readTotals, {timeout: 90_000, interval: 1000}).toMatchObject(sent);
}

export const totalScenarios = {
  usage: expectUsageToMatchApi,

  async headless(user) {
    const countHeadless = () => user.stream.reports.findLast(({sessions}) => sessions).unattended;
    const [gate, states] = [createGate(), user.recordStates()];
    const {after, shell, say} = user.steps;
    // With nobody to ask, the agent itself refuses the command.
    const run = user.agent.exec([after(gate, shell('touch by-script')), say('The script is done.')]);
    await user.waitFor(() => gate.reached, START_TIMEOUT_MS);
    await user.waitFor(() => countHeadless() === 1);
    gate.open();
    await run;
    expect(user.hasFile('by-script')).toBe(false);
    await user.waitFor(() => countHeadless() === 0);
    expect(states()).toEqual([]);
  },

  async headlessUsage(user) {
    if (!user.can('headless')) await user.agent.exec([user.steps.say('The script is done.')]);
    await expectUsageToMatchApi(user);
  },

  async alerts(user) {
    await user.alerts.titles();
    const alerts = user.needAlerts().filter(({title}) => !title.startsWith('sentinel'));
    expect(alerts.map(({session}) => session.state)).toEqual(user.needs);
    expect(JSON.stringify(user.alerts.all())).not.toMatch(
      /by-script|The script is done|The subagent ends|Never finished/,
    );
  },
};
