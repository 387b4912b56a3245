// An agent that runs no hook or plugin of ours cannot start the sidecar. For its sake, the sidecar keeps running.
import fs from 'node:fs';
import type {AgentInfo} from '../../core/agent-info.ts';
import {peekInstalled} from '../../store/launcher.ts';
import {readRememberedConfigDirs} from './config-dirs.ts';

/** The agents for which the sidecar must run even while there is no session. There are none before `setup`. */
export function listAgentsNeedingSidecar(agents: AgentInfo[]): AgentInfo[] {
  if (!peekInstalled()) return [];
  return agents.filter(
    ({id, cannotStartSidecar}) =>
      cannotStartSidecar && readRememberedConfigDirs(id).some((dir) => fs.existsSync(dir)),
  );
}
