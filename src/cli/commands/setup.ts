import {findAgentHomes, hooksChange} from '../../setup/agent-changes.ts';
import {applyChange} from '../../setup/change.ts';
import {installCopy} from '../../setup/copy.ts';
import {rememberHome} from '../../store/homes.ts';
import {readSettings} from '../../store/settings.ts';
import type {RunCommand} from '../spec.ts';

export {refreshCopy} from '../../setup/copy.ts';

export const run: RunCommand = () => {
  installCopy();
  for (const agent of findAgentHomes()) {
    applyChange(hooksChange(agent, readSettings().settings));
    rememberHome(agent.wiring.id, agent.home);
  }
};
