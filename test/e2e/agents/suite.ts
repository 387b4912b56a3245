// Runs the same scenarios on one real agent. The agent starts once, and each scenario leaves it at rest for the next.
import {afterAll, beforeAll, beforeEach, test, vi} from 'vitest';
import {createSandbox} from '../../support/sandbox.ts';
import {actionScenarios} from './scenarios/actions.ts';
import {lifecycleScenarios} from './scenarios/lifecycle.ts';
import {stateScenarios} from './scenarios/states.ts';
import {totalScenarios} from './scenarios/totals.ts';
import {AGENTS, type AgentSupport, SCENARIOS} from './support-table.ts';
import {createUser, START_TIMEOUT_MS} from './user.ts';

vi.setConfig({testTimeout: 2 * START_TIMEOUT_MS, hookTimeout: 2 * START_TIMEOUT_MS});

const RUN = {...stateScenarios, ...actionScenarios, ...lifecycleScenarios, ...totalScenarios};

/** `prepare` takes a sandbox and gives the agent's `Driver`. `chosen` names the scenarios to run. */
export function testAgent(id: keyof typeof AGENTS, prepare, chosen = Object.keys(SCENARIOS)) {
  const {lacks = {}}: AgentSupport = AGENTS[id];
  let sandbox, user;
  let hasFailed = false;

  beforeAll(async () => {
    sandbox = createSandbox({sidecar: true});
    user = await createUser(sandbox, await prepare(sandbox), lacks);
  });
  afterAll(() => sandbox.dispose());

  // A scenario that failed may have left a dialog open, which would fail all those after it.
  beforeEach(async ({onTestFailed}) => {
    if (hasFailed) await user.restartAgent();
    hasFailed = false;
    onTestFailed(() => void (hasFailed = true));
  });

  for (const [scenario, name] of Object.entries(SCENARIOS)) {
    if (!chosen.includes(scenario)) continue;
    const reason = lacks[scenario];
    test.skipIf(reason)(`${name}${reason ? ` (${reason})` : ''}`, () => RUN[scenario](user));
  }
}
