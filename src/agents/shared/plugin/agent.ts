import type {AgentInfo} from '../../../core/agent-info.ts';
import type {Reader} from '../../../store/reader.ts';

/** What the shared source and installer need to know about an agent that runs a plugin of ours. */
export interface PluginAgent {
  info: AgentInfo;
  /** Every config folder that the agent may use. They need not exist. */
  listConfigDirs(reader?: Reader): string[];
  /** The file that setup writes in that folder, for the agent to load. */
  pluginFile(configDir: string): string;
}
