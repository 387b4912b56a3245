import fs from 'node:fs';
import path from 'node:path';
import {installedFile, isCopyOf, peekInstalled} from '../store/launcher.ts';
import {watchWith} from '../store/live-reader.ts';
import {pidfile, runningSidecar, spawnSidecar} from '../store/sidecar/lifecycle.ts';
import {build} from '../store/bundles.ts';
import type {StartService} from '../core/service.ts';
import {AGENT_INFOS} from '../agents/registry.ts';

const loadFolder = (file: string) => peekInstalled(file)?.folder;

/** Hands over to the installed copy's sidecar when that is another build: after an upgrade, a rollback or a checkout's run. */
export const startHandover: StartService = () => {
  const watcher = watchWith((reader) => {
    const folder = reader.read(installedFile(), loadFolder);
    if (!folder || isCopyOf(folder, build) || !fs.existsSync(path.join(folder, 'sidecar.cjs'))) return;
    const claim = runningSidecar();
    if (claim?.process.pid !== process.pid || claim.dismissed) return;
    pidfile.write({...claim, dismissed: true});
    spawnSidecar(AGENT_INFOS, folder);
  });
  return {update() {}, stop: () => watcher.stop()};
};
