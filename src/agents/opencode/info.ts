import type {AgentInfo} from '../../core/agent-info.ts';

export const info: AgentInfo = {
  id: 'opencode',
  name: 'OpenCode',
  command: 'opencode',
  defaultConfigDir: '.config/opencode',
  configDirVariable: 'OPENCODE_CONFIG_DIR',
  variablePrefix: 'OPENCODE',
  markerVariables: ['OPENCODE'],
};
