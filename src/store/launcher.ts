import fs from 'node:fs';
import path from 'node:path';
import {bestEffort} from '../core/errors.ts';
import {distFolder, build} from './bundles.ts';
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

/** The folder that holds the installed copy of a build. Its name tells builds apart. */
export function runtimeFolder({version, builtAtMs}: typeof build): string {
  return dataPath('copies', `${version}-${builtAtMs}`);
}

interface InstalledRecord {
  build: {version: string};
  node: string;
  folder: string;
  source?: string;
  env: Record<string, string | null>;
}

/** The record without a schema check, which a hook cannot afford. `doctor` reports a damaged record. */
export function peekInstalled(file = installedFile()): InstalledRecord | undefined {
  return bestEffort(() => {
    const record = JSON.parse(fs.readFileSync(file, 'utf8')) as InstalledRecord;
    return record.folder && record.build.version ? record : undefined;
  });
}

/** Whether the installed copy in `folder` is that build. */
export function isRuntimeOf(folder: string, other: typeof build): boolean {
  return path.basename(folder) === path.basename(runtimeFolder(other));
}

/** Whether this process runs from an installed copy, and not from a package or a checkout. */
export function runsFromRuntime(): boolean {
  return path.basename(path.dirname(distFolder())) === 'copies';
}

/**
 * Whether the installed copy should become this build: the package was upgraded or rolled back since setup, or the
 * launcher's Node was removed. A checkout replaces the copy only through `setup`. Cheap enough for every command.
 */
export function isRuntimeOutdated(): boolean {
  const installed = peekInstalled();
  if (!installed) return false;
  if (isRuntimeOf(installed.folder, build)) return !fs.existsSync(installed.node);
  const isCheckout = fs.existsSync(path.join(distFolder(), '../src'));
  if (isCheckout || runsFromRuntime()) return false;
  if (installed.source === distFolder()) return true;
  // The user has several packages. Without an order, each would replace the other's copy whenever it runs.
  const unpackedAtMs = fs.statSync(path.join(distFolder(), 'bellboard.cjs')).ctimeMs;
  return (
    unpackedAtMs > fs.statSync(installedFile()).mtimeMs || isHigher(build.version, installed.build.version)
  );
}

function isHigher(version: string, other: string): boolean {
  const [numbers = [], otherNumbers = []] = [version, other].map((text) =>
    text.split(/[.+-]/, 3).map(Number),
  );
  return (numbers.map((number, index) => number - (otherNumbers[index] ?? 0)).find(Boolean) ?? 0) > 0;
}
