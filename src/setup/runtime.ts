// @bundle runtime
import fs from 'node:fs';
import path from 'node:path';
import {messageOf} from '../core/errors.ts';
import {distFolder, build} from '../store/bundles.ts';
import {copyFolderOf, launcherFile, runsFromCopy} from '../store/launcher.ts';
import {withLock} from '../store/lock.ts';
import {log} from '../store/log.ts';
import {dataPath, readXdgVariable, XDG_VARIABLES} from '../store/paths.ts';
import {ensureSidecar, runningSidecar} from '../store/sidecar/lifecycle.ts';
import {listFolder, makeFolder, replaceFile} from '../system/files.ts';
import {type Installed, readInstalled, writeInstalled} from './installed.ts';
import {cmdLauncher, shLauncher} from './launcher-script.ts';
import {AGENT_INFOS} from '../agents/registry.ts';

const remove = (folder: string) => fs.rmSync(folder, {recursive: true, force: true});

/** The variables that place our folders, as this process has them. */
function folderVariables(): Installed['env'] {
  const {BELLBOARD_HOME} = process.env;
  if (BELLBOARD_HOME) return {BELLBOARD_HOME: path.resolve(BELLBOARD_HOME)};
  const xdg = XDG_VARIABLES.map((name) => [name, readXdgVariable(name) ?? null] as const);
  return {BELLBOARD_HOME: null, ...Object.fromEntries(xdg)};
}

/**
 * Copies the running build into the data folder, and points the launcher at it in one step. Each build has its own
 * folder and the last one stays, so a hook that is just starting never meets a mix of two.
 */
export function installCopy(env = folderVariables()): void {
  withLock(dataPath('install.lock'), () => {
    const folder = copyFolderOf(build);
    const {folder: previous, source: previousSource} = readInstalled() ?? {};
    if (!isComplete(folder)) copyBuild(folder);
    provideSerialport(folder);

    const target = {node: lastingNode(), folder, env};
    replaceFile(launcherFile(), shLauncher(target), 0o700);
    if (process.platform === 'win32') replaceFile(`${launcherFile()}.cmd`, cmdLauncher(target));
    const source = runsFromCopy() ? previousSource : distFolder();
    writeInstalled({version: 1, build, source, ...target});

    if (previous === folder) return;
    const copies = listFolder(dataPath('copies')).map((name) => dataPath('copies', name));
    for (const copy of copies) if (copy !== folder && copy !== previous) remove(copy);
  });
  // A sidecar of another build is replaced now, and not only by the next hook.
  if (runningSidecar()) ensureSidecar(AGENT_INFOS);
}

/** Makes this build the installed copy, for the folders that setup saw. Never throws. */
export function refreshCopy(): void {
  try {
    const installed = readInstalled();
    if (installed) installCopy(installed.env);
  } catch (error) {
    log('fault', `The installed copy could not be replaced: ${messageOf(error)}`);
  }
}

/** Homebrew leaves an old Node in place when it upgrades the libraries that it needs; its `opt` link follows the upgrade. */
function lastingNode(): string {
  const linked = process.execPath.replace(/\/Cellar\/([^/]+)\/[^/]+\//, '/opt/$1/');
  return fs.existsSync(linked) ? linked : process.execPath;
}

/** Whether a folder lies in the cache of npx. */
export function isInNpxCache(folder: string): boolean {
  return folder.split(path.sep).includes('_npx');
}

function buildFiles(): string[] {
  const bundles = listFolder(path.join(distFolder(), 'bundles')).map((name) => path.join('bundles', name));
  return [...listFolder(distFolder()).filter((name) => name.endsWith('.cjs')), ...bundles];
}

function isComplete(folder: string): boolean {
  const sizeOf = (file: string) => fs.statSync(file, {throwIfNoEntry: false})?.size;
  return buildFiles().every(
    (name) => sizeOf(path.join(folder, name)) === sizeOf(path.join(distFolder(), name)),
  );
}

function copyBuild(folder: string): void {
  const draft = `${folder}.draft`;
  makeFolder(path.join(draft, 'bundles'));
  for (const name of buildFiles()) {
    replaceFile(path.join(draft, name), fs.readFileSync(path.join(distFolder(), name)));
  }
  remove(folder);
  fs.renameSync(draft, folder);
}

/** The one module that cannot be bundled, as it has a native part. It is optional. */
function provideSerialport(folder: string): void {
  const source = require.resolve
    .paths('serialport')
    ?.find((modules) => fs.existsSync(path.join(modules, 'serialport')));
  const target = path.join(folder, 'node_modules');
  if (!source || source === target) return;
  remove(target);
  if (isInNpxCache(source)) {
    // That cache may be cleared at any time, and holds nothing but bellboard and this module's dependencies.
    const filter = (file: string) => !['bellboard', '.bin'].includes(path.relative(source, file));
    fs.cpSync(source, target, {recursive: true, filter});
  } else {
    makeFolder(target);
    fs.symlinkSync(
      fs.realpathSync(path.join(source, 'serialport')),
      path.join(target, 'serialport'),
      'junction',
    );
  }
}
