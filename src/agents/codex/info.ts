import type {AgentInfo} from '../../core/agent-info.ts';

export const info: AgentInfo = {
  id: 'codex',
  name: 'Codex',
  command: 'codex',
  defaultConfigDir: '.codex',
  configDirVariable: 'CODEX_HOME',
  variablePrefix: 'CODEX',
  markerVariables: ['CODEX_THREAD_ID', 'CODEX_SANDBOX', 'CODEX_CI'],
};
