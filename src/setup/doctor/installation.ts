import fs from 'node:fs';
import path from 'node:path';
import type {Check} from '../../core/check.ts';
import {messageOf} from '../../core/errors.ts';
import type {Settings} from '../../core/settings.ts';
import {isRuntimeOf, launcherFile} from '../../store/launcher.ts';
import {statePath} from '../../store/paths.ts';
import {build} from '../../store/bundles.ts';
import {type AgentConfig, hooksChange} from '../agent-configs.ts';
import {listFilesWith} from '../backups.ts';
import {previewChange, readConfigText} from '../change.ts';
import {hookCommand} from '../hook-command.ts';
import {type HookFailures, probeHook} from '../hook-probe.ts';
import {listHookedEvents} from '../hooks.ts';
import {checkReportingPlugin} from '../plugins.ts';
import {readInstalled} from '../runtime.ts';
import {hasOurStatusLine} from '../status-line.ts';

const RUN_SETUP = 'Run `bellboard setup`.';

/** Checks that the launcher, the runtime and their Node exist. */
export function checkRuntime(): Check {
  const name = 'Installed copy';
  const installed = readInstalled();
  if (!installed) return {name, level: 'fault', text: 'There is none.', repair: RUN_SETUP};
  const needed = [launcherFile(), path.join(installed.folder, 'hook.cjs'), installed.node];
  const gone = needed.find((file) => !fs.existsSync(file));
  if (gone) return {name, level: 'fault', text: `${gone} is gone.`, repair: RUN_SETUP};
  const text = `Version ${installed.build.version}, run by ${installed.node}.`;
  if (isRuntimeOf(installed.folder, build)) return {name, level: 'ok', text};
  const repair = 'To have the hooks run this build, run `bellboard setup`.';
  const mismatch = `This command is another build, of ${build.version}.`;
  return {name, level: 'warning', text: `${text} ${mismatch}`, repair};
}

/** Checks that a config folder has the right hooks or plugin and that they run, and adds the agent's own checks. */
export async function checkAgent(
  agent: AgentConfig,
  settings: Settings,
  probed?: HookFailures,
): Promise<Check[]> {
  const {installer, configDir} = agent;
  const {name} = installer;
  const fault = (text: string, repair: string): Check => ({name, level: 'fault', text, repair});
  try {
    const change = hooksChange(agent, settings);
    if (!change) return [...(await checkReportingPlugin(agent)), ...(await installer.check(configDir))];
    const {file, before, after} = previewChange(change);
    const command = hookCommand(installer);
    const hooked = listHookedEvents(before, command);
    const probedFailure = probed?.get(installer.id);
    if (hooked.length === 0 && probedFailure)
      return [
        fault(
          `${probedFailure} So setup left no hooks in ${file}.`,
          `See that ${statePath()} can be written, and run \`bellboard setup\` again.`,
        ),
      ];
    if (hooked.length === 0) return [fault(`${file} has none of bellboard's hooks.`, RUN_SETUP)];
    const missing = listHookedEvents(after, command).filter((event) => !hooked.includes(event));
    const drift =
      missing.length > 0
        ? `lacks the hooks for ${missing.join(', ')}`
        : 'has hooks that the settings do not need';
    const failure = probed ? probedFailure : await probeHook(installer);
    const faults = after === before ? [] : [fault(`${file} ${drift}.`, RUN_SETUP)];
    if (failure)
      faults.push(
        fault(failure, `${RUN_SETUP} If that does not help, see that ${statePath()} can be written.`),
      );
    const passed: Check = {name, level: 'ok', text: `The hooks in ${file} run.`};
    return [...(faults.length > 0 ? faults : [passed]), ...(await installer.check(configDir))];
  } catch (error) {
    return [fault(messageOf(error), 'Fix that, and run `bellboard setup`.')];
  }
}

/** Whether the status line that setup installed is still there. */
export function checkStatusLines(): Check[] {
  const name = 'Status line';
  const repair = 'Run `bellboard setup --statusline`, which keeps showing the other line.';
  return listFilesWith('statusLine').map((file): Check => {
    try {
      if (hasOurStatusLine(readConfigText(file)))
        return {name, level: 'ok', text: `It is set up in ${file}.`};
      const text = `Another status line has replaced bellboard's in ${file}.`;
      return {name, level: 'warning', text, repair};
    } catch (error) {
      return {name, level: 'warning', text: `${file} cannot be read: ${messageOf(error)}`, repair};
    }
  });
}
