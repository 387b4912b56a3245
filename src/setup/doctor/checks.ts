import type {Check} from '../../core/check.ts';
import type {Board} from '../../core/board.ts';
import {messageOf} from '../../core/errors.ts';
import {capitalize} from '../../core/text.ts';
import {missingTools} from '../../device/desktop/platforms/registry.ts';
import {health} from '../../store/health.ts';
import {peekInstalled} from '../../store/launcher.ts';
import {readSettings, settingsFile} from '../../settings/read.ts';
import {runningSidecar} from '../../store/sidecar/lifecycle.ts';
import {findAgentConfigs} from '../agent-configs.ts';
import type {HookFailures} from '../hook-probe.ts';
import {checkReplies} from '../plugins.ts';
import {checkAlerts} from './alerts.ts';
import {checkSidecar, checkSidecarStart} from './sidecar.ts';
import {checkStorage} from './storage.ts';
import {checkTmux} from './tmux.ts';
import {checkAgent, checkRuntime, checkStatusLines} from './installation.ts';

/** Every finding about this installation. Each one that is not ok names its repair. */
export async function runChecks(
  readBoard: () => Board,
  {mayStartSidecar = false, probed}: {mayStartSidecar?: boolean; probed?: HookFailures} = {},
): Promise<Check[]> {
  const {settings, problems} = readSettings();
  const sidecarStart = checkSidecarStart();
  const agents = await Promise.all(findAgentConfigs().map((agent) => checkAgent(agent, settings, probed)));
  return [
    ...(await runCheck('Installed copy', checkRuntime)),
    ...(agents.length > 0 ? agents.flat() : [noAgent()]),
    ...(await runCheck('Replies', () => checkReplies(settings))),
    ...(await runCheck('Status line', checkStatusLines)),
    ...(await runCheck('tmux', checkTmux)),
    ...checkSettings(problems),
    ...(await runCheck('Sidecar', () => checkSidecar(mayStartSidecar && !!peekInstalled()))),
    ...sidecarStart,
    ...(await runCheck('Storage', checkStorage)),
    ...checkTools(),
    ...checkHealthReports(),
    ...(await runCheck('Alerts', () => checkAlerts(readBoard()))),
  ];
}

type Findings = Check | Check[];

/** A check that throws is reported as a fault, and does not stop the other checks. */
async function runCheck(name: string, check: () => Findings | Promise<Findings>): Promise<Check[]> {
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

function checkHealthReports(): Check[] {
  // Without a sidecar the reports may be out of date.
  const lead = runningSidecar() ? '' : 'Last report: ';
  // `checkAlerts` asks the desktop itself, so an earlier success adds nothing.
  const reports = [...health.readAll()].filter(([part, {ok}]) => !ok || part !== 'channel-banner');
  return reports.map(([part, {ok, text}]) => {
    const words = part.replace(/^channel-/, '').replaceAll('-', ' ');
    const name = capitalize(words);
    return {name, level: ok ? 'ok' : 'fault', text: lead + text};
  });
}

function noAgent(): Check {
  return {
    name: 'Agents',
    level: 'warning',
    text: "No agent's folder was found.",
    repair: 'Start your agent once, and run `bellboard setup`.',
  };
}

function checkSettings(problems: string[]): Check[] {
  const name = 'Settings';
  if (problems.length === 0) return [{name, level: 'ok', text: `No problem in ${settingsFile()}.`}];
  return problems.map((text) => ({name, level: 'fault', text}));
}
