import type {Check} from '../agents/agent.ts';
import {WIRINGS} from '../agents/wirings.ts';
import {missingTools} from '../device/desktop/checkup.ts';
import {health} from '../store/health.ts';
import {readSettings, settingsFile} from '../store/settings.ts';
import {runningSidecar} from '../store/sidecar.ts';
import {findAgentHomes} from './agent-changes.ts';
import {checkAgent, checkCopy, checkExtras} from './check-wiring.ts';

/** Every finding about this installation. Each one that is not ok names its repair. */
export async function runChecks(): Promise<Check[]> {
  const {settings, problems} = readSettings();
  const agents = await Promise.all(findAgentHomes().map((agent) => checkAgent(agent, settings)));
  return [
    checkCopy(),
    ...(agents.length > 0 ? agents.flat() : [noAgent()]),
    ...checkExtras(),
    ...checkSettings(problems),
    checkSidecar(),
    ...checkTools(),
    ...checkParts(),
  ];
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
  return [...health.readAll()].map(([part, {ok, text}]) => {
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
    text: `No folder of ${WIRINGS.map(({name}) => name).join(' or ')} was found.`,
    repair: 'Start your agent once, and run `bellboard setup`.',
  };
}

function checkSettings(problems: string[]): Check[] {
  const name = 'Settings';
  if (problems.length === 0) return [{name, level: 'ok', text: `No problem in ${settingsFile()}.`}];
  return problems.map((text) => ({name, level: 'fault', text}));
}

function checkSidecar(): Check {
  const running = runningSidecar();
  const name = 'Sidecar';
  if (running)
    return {name, level: 'ok', text: `Version ${running.version} runs as process ${running.process.pid}.`};
  if (!process.env.BELLBOARD_NO_SIDECAR)
    return {name, level: 'ok', text: 'It is not running; a hook or the board starts it.'};
  const repair = 'Unset BELLBOARD_NO_SIDECAR.';
  return {name, level: 'warning', text: 'It is switched off, so there are no alerts.', repair};
}
