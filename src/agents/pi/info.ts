import type {AgentInfo} from '../../core/agent-info.ts';

export const info: AgentInfo = {
  id: 'pi',
  name: 'Pi',
  command: 'pi',
  defaultConfigDir: '.pi/agent',
  configDirVariable: 'PI_CODING_AGENT_DIR',
  variablePrefix: 'PI_',
  markerVariables: ['PI_CODING_AGENT', 'PI_SESSION_ID'],
};
