import {expect, test} from 'vitest';
import {describeCall} from '../../../../src/agents/claude/requests/describe.ts';

test('a request to leave plan mode has a summary, even if no plan was written', () => {
  expect(describeCall('ExitPlanMode', {plan: '# Add a cache'}, '').summary).toBe('Plan: Add a cache');
  expect(describeCall('ExitPlanMode', {}, '')).toMatchObject({
    kind: 'plan',
    summary: 'Exit plan mode',
  });
});
