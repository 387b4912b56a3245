import type {AgentInfo} from '../../core/agent-info.ts';

export const info: AgentInfo = {
  id: 'copilot',
  name: 'Copilot CLI',
  command: 'copilot',
  defaultConfigDir: '.copilot',
  configDirVariable: 'COPILOT_HOME',
  variablePrefix: 'COPILOT',
  markerVariables: ['COPILOT_CLI', 'COPILOT_AGENT_SESSION_ID'],
  cannotStartSidecar: true,
};
