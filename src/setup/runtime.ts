// @bundle runtime
import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod/mini';
import {parseJson} from '../core/json.ts';
import {messageOf} from '../core/errors.ts';
import {distFolder, build} from '../store/bundles.ts';
import {runtimeFolder, installedFile, launcherFile, runsFromRuntime} from '../store/launcher.ts';
import {withLock} from '../store/lock.ts';
import {log} from '../store/log.ts';
import {dataPath, readXdgVariable, XDG_VARIABLES} from '../store/paths.ts';
import {ensureSidecar, runningSidecar} from '../store/sidecar/lifecycle.ts';
import {listFolder, makeFolder, readText, replaceFile} from '../system/files.ts';
import {renameWithRetry} from '../system/windows/rename.ts';
import {cmdLauncher, nodeLauncher, shLauncher} from './launcher-script.ts';
import {listPluginPlaces} from './plugins.ts';
import {AGENT_INFOS} from '../agents/registry.ts';

const remove = (file: string) => fs.rmSync(file, {recursive: true, force: true});

const installedSchema = z.object({
  version: z.literal(1),
  build: z.object({version: z.string(), builtAtMs: z.number()}),
  node: z.string(),
  folder: z.string(),
  /** The package's folder that was copied. */
  source: z.optional(z.string()),
  env: z.record(z.string(), z.nullable(z.string())),
});

/** The runtime is the copy of a build that the launcher runs. Messages call it "the installed copy". */
type InstalledRuntime = z.infer<typeof installedSchema>;

/** Undefined before setup. */
export function readInstalled(): InstalledRuntime | undefined {
  return parseJson(readText(installedFile()) ?? '', installedSchema);
}

/** Removes the launcher first, which silences every hook, and then the runtimes. */
export function removeInstalled(): void {
  for (const file of [dataPath('bin'), installedFile(), dataPath('copies')]) remove(file);
}

/** The variables that locate our folders, as this process has them. */
function folderVariables(): InstalledRuntime['env'] {
  const {BELLBOARD_HOME} = process.env;
  if (BELLBOARD_HOME) return {BELLBOARD_HOME: path.resolve(BELLBOARD_HOME)};
  const xdg = XDG_VARIABLES.map((name) => [name, readXdgVariable(name) ?? null] as const);
  return {BELLBOARD_HOME: null, ...Object.fromEntries(xdg)};
}

/**
 * Copies the running build into the data folder, and points the launcher at it in one step. Each build has its own
 * folder and the previous one is kept, so a hook that is just starting never loads files of two builds.
 */
export function installRuntime(env = folderVariables()): void {
  withLock(dataPath('install.lock'), () => {
    const folder = runtimeFolder(build);
    const {folder: previous, source: previousSource} = readInstalled() ?? {};
    if (!isComplete(folder)) copyBuild(folder);
    try {
      provideSerialport(folder);
    } catch (error) {
      log(
        'fault',
        `The installed copy has no serialport package, which only the beacon needs: ${messageOf(error)}`,
      );
    }

    const target = {node: findStableNodePath(), folder, env};
    replaceFile(launcherFile(), shLauncher(target), 0o700);
    if (process.platform === 'win32') {
      replaceFile(`${launcherFile()}.cmd`, cmdLauncher(target));
      replaceFile(`${launcherFile()}.cjs`, nodeLauncher(target));
    }
    const source = runsFromRuntime() ? previousSource : distFolder();
    const installed: InstalledRuntime = {version: 1, build, source, ...target};
    replaceFile(installedFile(), JSON.stringify(installed));

    if (previous === folder) return;
    // On disk, runtimes are called copies.
    const runtimes = listFolder(dataPath('copies')).map((name) => dataPath('copies', name));
    for (const runtime of runtimes) if (runtime !== folder && runtime !== previous) remove(runtime);
  });
  // A sidecar of another build is replaced now, and not only by the next hook.
  if (runningSidecar()) ensureSidecar(AGENT_INFOS);
}

/** Installs this build as the runtime, with the folders that setup saw. Never throws. */
export function refreshRuntime(): void {
  try {
    const installed = readInstalled();
    if (!installed) return;
    installRuntime(installed.env);
    for (const {plugin, configDir} of listPluginPlaces()) plugin.upgrade(configDir);
  } catch (error) {
    log('fault', `The installed copy could not be replaced: ${messageOf(error)}`);
  }
}

/** A Homebrew upgrade can break the old Node and leave it in place. The `opt` link always leads to the new one. */
function findStableNodePath(): string {
  const linked = process.execPath.replace(/\/Cellar\/([^/]+)\/[^/]+\//, '/opt/$1/');
  return fs.existsSync(linked) ? linked : process.execPath;
}

export function isInNpxCache(folder: string): boolean {
  return folder.split(path.sep).includes('_npx');
}

function buildFiles(): string[] {
  const bundles = listFolder(path.join(distFolder(), 'bundles')).map((name) => path.join('bundles', name));
  return [...listFolder(distFolder()).filter((name) => name.endsWith('.cjs')), ...bundles];
}

function isComplete(folder: string): boolean {
  const fileSize = (file: string) => fs.statSync(file, {throwIfNoEntry: false})?.size;
  return buildFiles().every(
    (name) => fileSize(path.join(folder, name)) === fileSize(path.join(distFolder(), name)),
  );
}

function copyBuild(folder: string): void {
  const tmp = `${folder}.draft`;
  makeFolder(path.join(tmp, 'bundles'));
  for (const name of buildFiles()) {
    replaceFile(path.join(tmp, name), fs.readFileSync(path.join(distFolder(), name)));
  }
  remove(folder);
  renameWithRetry(tmp, folder);
}

/** The optional `serialport` package cannot be bundled, because it has a native part. */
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
    const installed = fs.realpathSync(path.join(source, 'serialport'));
    fs.symlinkSync(installed, path.join(target, 'serialport'), 'junction');
  }
}
