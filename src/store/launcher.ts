import fs from 'node:fs';
import path from 'node:path';
import {build} from '../system/build.ts';
import {distFolder} from './bundles.ts';
import {dataPath} from './paths.ts';

/** The script that runs the installed copy. Its path outlives upgrades of bellboard and of Node. */
export function launcherFile(): string {
  return dataPath('bin', 'bellboard');
}

/** The words that run the bellboard CLI from elsewhere, such as a click on a banner. They need no shell. */
export function ownCommand(): string[] {
  // Windows starts a script only through a shell.
  if (process.platform !== 'win32' && fs.existsSync(launcherFile())) return [launcherFile()];
  return [process.execPath, path.join(distFolder(), 'bellboard.cjs')];
}

/** The record of what the launcher runs. */
export function installedFile(): string {
  return dataPath('installed.json');
}

/** Whether the package was upgraded since setup, or the launcher's Node was removed. Cheap enough for every command. */
export function copyIsBehind(): boolean {
  if (!fs.existsSync(installedFile())) return false;
  try {
    const installed = JSON.parse(fs.readFileSync(installedFile(), 'utf8')) as {
      build: typeof build;
      node: string;
    };
    const ageMs = build.builtAtMs - installed.build.builtAtMs;
    return ageMs > 0 || (ageMs === 0 && !fs.existsSync(installed.node));
  } catch {
    // `doctor` reports a damaged record.
    return false;
  }
}
