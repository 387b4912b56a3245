/** An agent's names, variables and folder. It is plain data, so that even a hook can afford that of every agent. */
export interface AgentInfo {
  /** The name of its folder in `src/agents`, a session's `agent`, and the argument of our hook. */
  id: string;
  /** The name for people, such as "Claude Code". */
  name: string;
  /** The command that starts the agent. */
  command: string;
  /** Its config folder, relative to the user's home folder. */
  defaultConfigDir: string;
  /** The variable that chooses another config folder. */
  configDirVariable: string;
  /** What the names of all its variables start with. */
  variablePrefix: string;
  /** Variables that the agent sets for every command that it runs. */
  markerVariables: string[];
  /** It runs no hook or plugin of ours, so the sidecar has to be running before its sessions start. */
  cannotStartSidecar?: true;
}
