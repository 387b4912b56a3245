import type {Check} from '../../core/check.ts';
import {queryTheme} from '../../device/terminal/tint/theme.ts';
import {readBoard} from '../../sessions/board.ts';
import {findAgentConfigs, hooksChange} from '../agent-configs.ts';
import {peekConfigText} from '../change.ts';
import {probeHooks, withoutFailedHooks} from '../hook-probe.ts';
import {installRuntime, isInNpxCache} from '../runtime.ts';
import {runChecks} from '../doctor/checks.ts';
import {applyToServer, listLoadedFiles} from '../../device/terminal/tmux/server.ts';
import {chooseConfigFile, hasTmuxBlock, tmuxChange} from '../tmux-config.ts';
import {distFolder} from '../../store/bundles.ts';
import {writeSetting} from '../../settings/write.ts';
import {rememberConfigDir} from '../../agents/shared/config-dirs.ts';
import {launcherFile} from '../../store/launcher.ts';
import {dataPath} from '../../store/paths.ts';
import {readSettings, settingsFile} from '../../settings/read.ts';
import type {RunCommand} from '../../core/command.ts';
import {
  applyAll,
  applyOrReport,
  confirmPlan,
  previewAll,
  printDiff,
  printStep,
  reportSkippedFile,
} from '../plan.ts';
import {announce, isInteractive, print, printChecks, say} from '../../system/prompts.ts';
import {listEntryChanges} from '../list-entries.ts';
import {isOnlyForReplies, listInstalledPlugins, listPluginPlaces, type PluginPlace} from '../plugins.ts';
import {chooseReplies, chooseStatusLine, chooseTint, chooseTmux} from '../choices.ts';
import {withContext} from '../selfcheck/context.ts';
import {printResults} from '../selfcheck/output.ts';
import {runSelfcheck} from '../selfcheck/run.ts';

const BANNER_CHECKS = ['Banner', 'Banner test', 'Terminal test'];

export const run: RunCommand = async ({flags}) => {
  const isDryRun = !!flags['dry-run'];
  const isGuided = isInteractive() && !flags.yes && !isDryRun;
  const {settings, problems} = readSettings();
  const agents = findAgentConfigs();
  if (isGuided) say('A few questions. Nothing changes until you have seen the whole plan.');

  const tmuxFile = chooseConfigFile(await listLoadedFiles());
  const tmux = await chooseTmux(tmuxFile, {isWanted: !!flags.tmux, isGuided});
  const statusLines = await chooseStatusLine(agents, {isWanted: !!flags.statusline, isGuided});
  const hasReplies = await chooseReplies({settings, problems}, {isWanted: !!flags.reply, isGuided});
  const plugins = listPluginPlaces().filter(
    (each) => (hasReplies || !isOnlyForReplies(each)) && !each.plugin.isCurrent(each.configDir),
  );
  // A mistake in the settings can read as "replies are off".
  const unusedPlugins =
    hasReplies || problems.length > 0 ? [] : listInstalledPlugins().filter(isOnlyForReplies);
  const turnsRepliesOn = hasReplies && !settings.replies.enabled;
  const tint = isGuided && (await chooseTint(settings));
  const connections = agents.flatMap((agent) =>
    [hooksChange(agent, settings) ?? [], listEntryChanges(agent)].flat(),
  );
  const previews = previewAll([
    ...connections,
    ...statusLines,
    ...(tmux ? [tmuxChange(tmuxFile, tmux)] : []),
  ]);

  if (isGuided) print();
  say(isDryRun ? 'Setup would change:' : 'Setup changes:');
  printStep(
    dataPath(),
    'A copy of bellboard for the hooks to run, and a backup of each file that setup edits.',
  );
  for (const file of new Set(previews.map((preview) => preview.file))) {
    const edits = previews.filter((preview) => preview.file === file);
    printStep(file, ...edits.map(({summary}) => summary));
    if (isDryRun) edits.forEach(printDiff);
  }
  for (const {path, plugin} of plugins) printStep(path, `A plugin that ${plugin.purpose}.`);
  for (const {path} of unusedPlugins) printStep(path, 'The plugin is removed, because replies are off.');
  const switchedOn = [
    ...(turnsRepliesOn ? ['Replies and stops are switched on.'] : []),
    ...(tint ? ['Terminal colours are switched on.'] : []),
  ];
  if (switchedOn.length > 0) printStep(settingsFile(), ...switchedOn);
  if (isDryRun) return;
  print();
  if (!(await confirmPlan(!!flags.yes, true))) return;

  installRuntime();
  const probed = await probeHooks(agents);
  const applied = applyAll(withoutFailedHooks(previews, agents, probed));
  for (const {installer, configDir} of agents) rememberConfigDir(installer.id, configDir);
  // A file that was refused leaves the server as it is, too.
  const serverProblem = tmux && hasTmuxBlock(peekConfigText(tmuxFile)) && (await applyToServer(tmux));
  if (tint) await switchTintOn();
  if (turnsRepliesOn) applyOrReport(() => writeSetting(['replies', 'enabled'], true));
  const pluginSteps = plugins.flatMap(installPlugin);
  for (const {plugin, configDir} of unusedPlugins) applyOrReport(() => plugin.remove(configDir));

  if (isGuided) print();
  const checks = (await runChecks(readBoard, {probed})).map((check): Check =>
    check.isNextStep && check.level === 'fault' ? {...check, level: 'warning'} : check,
  );
  // Guided setup tries a banner for real, which replaces what the checks know about banners.
  const relevant = checks.filter(({name}) => !isGuided || !BANNER_CHECKS.includes(name));
  // Two accounts of one agent can have the same finding.
  const shown = [...new Map(relevant.map((check) => [`${check.name} ${check.text}`, check])).values()];
  printChecks(shown);
  if (shown.some(({level}) => level === 'fault')) process.exitCode = 1;
  if (serverProblem) announce('warning', serverProblem);
  for (const followUp of new Set([...applied.flatMap((change) => change.followUp ?? []), ...pluginSteps]))
    if (!isAmongRepairs(followUp, shown)) announce('warning', followUp);
  if (isGuided) {
    const results = await withContext((context) => runSelfcheck(context, ['automation', 'banner']));
    print();
    printResults(results);
  }
  print();
  const command = isInNpxCache(distFolder()) ? launcherFile() : 'bellboard';
  if (isGuided && !settings.phone.enabled)
    say(`\`${command} phone pair\` sends alerts to your phone while you are away.`);
  if (isGuided) say(`\`${command} selfcheck\` tries sounds, jumps and the rest.`);
  if (process.exitCode) say(`Fix the problems above. Then \`${command} doctor\` checks again.`);
  else say(`\`${command}\` opens the board, and \`${command} uninstall\` undoes all of this.`);
};

/** A follow-up reads "reason: step", and a check may have asked for the same step. */
function isAmongRepairs(followUp: string, checks: Check[]): boolean {
  const step = followUp.replace(/^.*?: /, '');
  return checks.some(({repair}) => repair?.includes(step));
}

/** Gives what is left for the user to do. */
function installPlugin({plugin, configDir}: PluginPlace): string[] {
  const isNew = !plugin.isInstalled(configDir);
  return applyOrReport(() => plugin.install(configDir)) && isNew ? [plugin.stepAfterSetup] : [];
}

async function switchTintOn(): Promise<void> {
  try {
    writeSetting(['tint', 'enabled'], true);
    if ((await queryTheme()) === 'light') writeSetting(['tint', 'theme'], 'light');
  } catch (error) {
    reportSkippedFile(error);
  }
}
