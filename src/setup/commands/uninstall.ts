import fs from 'node:fs';
import {withdrawAllBanners} from '../../device/desktop/handles.ts';
import {clearAllPushes} from '../../device/phone/pushes.ts';
import {restoreTints} from '../../device/terminal/tint/tints.ts';
import {removeBackups} from '../backups.ts';
import {listInstalledPlugins} from '../plugins.ts';
import {removeInstalled} from '../runtime.ts';
import {findRemovals, findRemovalWarnings} from '../removals.ts';
import {removeFromServers} from '../../device/terminal/tmux/server.ts';
import {readSettings, settingsFile} from '../../settings/read.ts';
import {writeSetting} from '../../settings/write.ts';
import {readLockOwner} from '../../store/lock.ts';
import {configPath, dataPath, statePath} from '../../store/paths.ts';
import {stopSidecar} from '../../store/sidecar/lifecycle.ts';
import {stopFallbackSidecar} from '../../store/sidecar/fallback-lock.ts';
import {removeAllStoredText} from '../../store/stored-text.ts';
import {listFolder} from '../../system/files.ts';
import {livenessOf} from '../../system/process/index.ts';
import {waitUntil} from '../../system/timing.ts';
import {scanLockFile} from '../../usage/scan/records.ts';
import {bestEffort, messageOf} from '../../core/errors.ts';
import type {RunCommand} from '../../core/command.ts';
import {applyAll, applyOrReport, confirmPlan, previewAll, printStep} from '../plan.ts';
import {announce, print, say} from '../../system/prompts.ts';
import {AGENT_INFOS} from '../../agents/registry.ts';

export const run: RunCommand = async ({flags}) => {
  const previews = previewAll(findRemovals());
  const plugins = listInstalledPlugins();
  const hasReplies = readSettings().settings.replies.enabled;
  const ownFolders = [
    {folder: configPath(), holds: "your settings, and the phone's topic and login"},
    {
      folder: statePath(),
      holds: 'the usage history, also of transcripts that the agents have deleted',
    },
  ].filter(({folder}) => fs.existsSync(folder));

  say('Uninstall changes:');
  for (const {file, summary} of previews) printStep(file, summary);
  for (const {path, plugin} of plugins) printStep(path, `Delete the plugin that ${plugin.purpose}.`);
  if (hasReplies) printStep(settingsFile(), 'Switch replies off.');
  printStep(dataPath(), 'Stop the sidecar, and delete the installed copy and the backups.');
  if (fs.existsSync(statePath())) printStep(statePath(), 'Delete the log and the stored conversation text.');
  if (flags.purge)
    for (const {folder, holds} of ownFolders) printStep(folder, `Delete permanently: ${holds}.`);
  print();
  if (!(await confirmPlan(!!flags.yes, !flags.purge))) return;

  for (const warning of new Set(applyAll(previews).flatMap(findRemovalWarnings)))
    announce('warning', warning);
  for (const {plugin, configDir} of plugins) applyOrReport(() => plugin.remove(configDir));
  if (hasReplies) switchRepliesOff();
  await removeFromServers();
  // The copy may be the only bellboard left to try again with, and the backups make that exact.
  if (process.exitCode) return announce('fault', 'The rest waits until every file could be restored.');

  removeInstalled();
  removeBackups();
  const isRealFolder = fs.lstatSync(dataPath(), {throwIfNoEntry: false})?.isDirectory();
  if (isRealFolder && listFolder(dataPath()).length === 0) fs.rmdirSync(dataPath());
  await stopFallbackSidecar();
  if (!(await stopSidecar())) announce('warning', 'The sidecar did not stop in time.');
  await restoreTints();
  if (!(await withdrawAllBanners()))
    announce('warning', 'A banner could not be taken down. Dismiss it by hand.');
  const pushWarning = await clearAllPushes();
  if (pushWarning) announce('warning', pushWarning);
  for (const kept of removeAllStoredText(AGENT_INFOS))
    announce(
      'warning',
      `${kept} could not be deleted, and may contain conversation text. Delete it yourself.`,
    );
  if (flags.purge) {
    await waitForScan();
    for (const {folder} of ownFolders) fs.rmSync(folder, {recursive: true, force: true, maxRetries: 5});
  }

  announce('ok', 'bellboard is disconnected from your agents.');
  if (!flags.purge && ownFolders.length > 0) {
    say(`Kept, unless you add --purge: ${ownFolders.map(({folder}) => folder).join(' and ')}`);
  }
};

/** A scan outlives the sidecar or board that started it, and would write the usage history again. */
async function waitForScan(): Promise<void> {
  const scanner = bestEffort(() => readLockOwner(scanLockFile()));
  if (!scanner || livenessOf(scanner) !== 'alive') return;
  say('Waiting for a usage scan to end.');
  if (await waitUntil(() => livenessOf(scanner) !== 'alive')) return;
  announce(
    'warning',
    `A usage scan still runs. Delete ${statePath()} once process ${scanner.pid} has ended.`,
  );
}

/** A read-only settings file must not keep bellboard installed. */
function switchRepliesOff(): void {
  try {
    writeSetting(['replies', 'enabled'], undefined);
  } catch (error) {
    announce('warning', `replies.enabled stays on: ${messageOf(error)}`);
  }
}
