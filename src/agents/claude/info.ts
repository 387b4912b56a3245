import type {AgentInfo} from '../../core/agent-info.ts';

export const info: AgentInfo = {
  id: 'claude',
  name: 'Claude Code',
  command: 'claude',
  defaultConfigDir: '.claude',
  configDirVariable: 'CLAUDE_CONFIG_DIR',
  variablePrefix: 'CLAUDE',
  markerVariables: ['CLAUDECODE', 'CLAUDE_CODE_ENTRYPOINT', 'CLAUDE_CODE_SESSION_ID'],
};
