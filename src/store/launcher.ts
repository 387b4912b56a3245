import fs from 'node:fs';
import path from 'node:path';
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
