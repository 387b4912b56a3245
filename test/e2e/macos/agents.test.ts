// The agents' scenarios for states, approvals and alerts, on a simulated Mac.
import {describe} from 'vitest';
import {simulateMac} from '../../support/macos/simulate.ts';
import {driveClaude} from '../agents/drivers/claude.ts';
import {driveCodex} from '../agents/drivers/codex.ts';
import {testAgent} from '../agents/suite.ts';

const SCENARIOS = ['turn', 'permission', 'error', 'allow', 'alerts'];

describe.each([
  ['claude', driveClaude],
  ['codex', driveCodex],
] as const)('%s on a simulated Mac', (id, drive) => {
  function prepare(sandbox) {
    simulateMac(sandbox);
    return drive(sandbox);
  }
  testAgent(id, prepare, SCENARIOS);
});
