import type {Check} from '../../core/check.ts';
import {INSTALLERS} from '../../agents/registry.ts';
import type {Board} from '../../core/board.ts';
import {messageOf} from '../../core/errors.ts';
import {missingTools} from '../../device/desktop/platforms/registry.ts';
import {health} from '../../store/health.ts';
import {peekInstalled} from '../../store/launcher.ts';
import {readSettings, settingsFile} from '../../settings/read.ts';
import {runningSidecar} from '../../store/sidecar/lifecycle.ts';
import {findAgentHomes} from '../agent-changes.ts';
import {checkAlerts} from './alerts.ts';
import {checkSidecar} from './sidecar.ts';
import {checkStorage} from './storage.ts';
import {checkTmux} from './tmux.ts';
import {checkAgent, checkCopy, checkStatusLines} from './installation.ts';

/** Every finding about this installation. Each one that is not ok names its repair. */
export async function runChecks(readBoard: () => Board, {mayStartSidecar = false} = {}): Promise<Check[]> {
  const {settings, problems} = readSettings();
  const agents = await Promise.all(findAgentHomes().map((agent) => checkAgent(agent, settings)));
  return [
    ...(await orFault('Installed copy', checkCopy)),
    ...(agents.length > 0 ? agents.flat() : [noAgent()]),
    ...(await orFault('Status line', checkStatusLines)),
    ...(await orFault('tmux', checkTmux)),
    ...checkSettings(problems),
    ...(await orFault('Sidecar', () => checkSidecar(mayStartSidecar && !!peekInstalled()))),
    ...(await orFault('Storage', checkStorage)),
    ...checkTools(),
    ...checkParts(),
    ...(await orFault('Alerts', () => checkAlerts(readBoard()))),
  ];
}

/** A check that cannot be made, as when its files cannot be read, is a fault and stops no other check. */
async function orFault(
  name: string,
  check: () => Check | Check[] | Promise<Check | Check[]>,
): Promise<Check[]> {
  try {
    return [await check()].flat();
  } catch (error) {
    return [{name, level: 'fault', text: `It could not be checked: ${messageOf(error)}`}];
  }
}

function checkTools(): Check[] {
  return missingTools().map(({program, purpose, install}) => ({
    name: 'Desktop',
    level: 'warning',
    text: `${program} is missing. It is needed for ${purpose}.`,
    repair: `To get it: ${install}`,
  }));
}

function checkParts(): Check[] {
  // A device may have come or gone since.
  const lead = runningSidecar() ? '' : 'Last report: ';
  // `checkAlerts` asks the desktop itself, so an earlier success adds nothing.
  const reports = [...health.readAll()].filter(([part, {ok}]) => !ok || part !== 'channel-banner');
  return reports.map(([part, {ok, text}]) => {
    const words = part.replace(/^channel-/, '').replaceAll('-', ' ');
    return {
      name: words.charAt(0).toUpperCase() + words.slice(1),
      level: ok ? 'ok' : 'fault',
      text: lead + text,
    };
  });
}

function noAgent(): Check {
  return {
    name: 'Agents',
    level: 'warning',
    text: `No folder of ${INSTALLERS.map(({name}) => name).join(' or ')} was found.`,
    repair: 'Start your agent once, and run `bellboard setup`.',
  };
}

function checkSettings(problems: string[]): Check[] {
  const name = 'Settings';
  if (problems.length === 0) return [{name, level: 'ok', text: `No problem in ${settingsFile()}.`}];
  return problems.map((text) => ({name, level: 'fault', text}));
}
