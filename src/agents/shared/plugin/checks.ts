import path from 'node:path';
import type {Check} from '../../../core/check.ts';
import {bestEffort} from '../../../core/errors.ts';
import {plural} from '../../../core/text.ts';
import {SECOND_MS} from '../../../core/time.ts';
import {peekInstalled} from '../../../store/launcher.ts';
import {
  describeTerminalProcess,
  findPids,
  livenessOf,
  readCommandLine,
} from '../../../system/process/index.ts';
import type {PluginAgent} from './agent.ts';
import {pingPlugin} from './messages.ts';
import {defineProcessRecords} from './report.ts';

/** An agent has loaded its plugins by then, even on a busy machine. */
const START_MS = 10 * SECOND_MS;

interface CheckedAgent extends PluginAgent {
  stepAfterSetup: string;
  loadsPlugin(words: string[]): boolean;
}

/** Proves that the plugin's code loads, and that it responds in every process that uses this config folder. */
export async function checkPlugin(agent: CheckedAgent, configDir: string): Promise<Check[]> {
  const {id, name} = agent.info;
  const codeFile = path.join(peekInstalled()?.folder ?? '', `plugin-${id}.cjs`);
  if (!bestEffort(() => (require(codeFile) as {default?: unknown}).default)) {
    const text = "The plugin's code is missing from the installed copy, or is damaged.";
    return [{name, level: 'fault', text, repair: 'Run `bellboard setup`.'}];
  }
  const live = [...defineProcessRecords(id).readAll().values()].filter(
    (record) => record.ending === null && livenessOf(record.process) === 'alive',
  );
  const own = live.filter((record) => record.configDir === configDir).map((record) => record.process);
  const silent = await Promise.all(
    own.map(async (ref): Promise<Check[]> => {
      // A headless run may have ended meanwhile.
      if ((await pingPlugin(ref)) || livenessOf(ref) !== 'alive') return [];
      const text = `The plugin in the process ${ref.pid} did not respond.`;
      return [{name, level: 'fault', text, repair: 'Run `fg` if it is suspended, and otherwise restart it.'}];
    }),
  );
  const reportingPids = live.map((record) => record.process.pid);
  const problems = [...silent.flat(), ...findUnconnected(agent, configDir, reportingPids)];
  const text =
    own.length > 0
      ? `The plugin responded in ${plural(own.length, 'running agent')} of ${configDir}.`
      : `The plugin is installed in ${configDir}. No session is open to test it in.`;
  return problems.length > 0 ? problems : [{name, level: 'ok', text}];
}

/** Warnings for the agent's processes that have never reported, such as those that started before setup. */
function findUnconnected(agent: CheckedAgent, configDir: string, reportingPids: number[]): Check[] {
  const {name, command, configDirVariable, defaultConfigDir} = agent.info;
  return findPids(command).flatMap((pid): Check[] => {
    if (reportingPids.includes(pid) || !agent.loadsPlugin(readCommandLine(pid).trim().split(/ +/))) return [];
    const found = describeTerminalProcess(pid, ['HOME', configDirVariable]);
    if (!found || Date.now() - found.startedAtMs < START_MS) return [];
    const {cwd, env} = found;
    if (path.resolve(cwd, env[configDirVariable] || `${env.HOME}/${defaultConfigDir}`) !== configDir)
      return [];
    const text = `The process ${pid} in ${cwd} has not loaded the plugin, so it is not on the board.`;
    return [{name, level: 'warning', text, repair: agent.stepAfterSetup}];
  });
}
