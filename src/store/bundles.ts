import fs from 'node:fs';
import path from 'node:path';
import vm from 'node:vm';
import {replaceFile} from '../system/files.ts';
import {withUsualV8Flags} from '../system/v8-flags.ts';
import {statePath} from './paths.ts';

declare const BUILD_VERSION: string | undefined;
declare const BUILT_AT_MS: number;

/** V8 discards compiled code that has not run for a while, so a cache from the end of a long run lacks the start-up code. */
const SAVE_CACHE_AFTER_MS = 5000;

/** Set by the bundler. Unit tests run the source, which has no build. */
export const build =
  typeof BUILD_VERSION === 'undefined'
    ? {version: '0.0.0', builtAtMs: 0}
    : {version: BUILD_VERSION, builtAtMs: BUILT_AT_MS};

/** The folder of the running build: `bellboard.cjs`, `hook.cjs`, `sidecar.cjs` and `bundles/`. */
export function distFolder(): string {
  return __dirname;
}

/**
 * Runs one of our bundles and returns its exports. V8's compiled code is cached, because compiling costs more than all
 * that a short command does.
 * @public The build calls this in place of each `import()` of a bundle. Source code does not call it.
 */
export function loadBundle(name: string): unknown {
  const filename = path.join(distFolder(), 'bundles', `${name}.cjs`);
  const cacheFile = statePath('cache', `${name}.${process.version}`);
  const stamp = Buffer.from(`${build.builtAtMs}\n`);
  const cachedData = readCache(cacheFile, stamp);
  // The build leaves only ASCII in a bundle, and `latin1` is the cheapest way to decode that.
  const source = `(function(module,exports,require,__dirname){${fs.readFileSync(filename, 'latin1')}\n})`;
  const script = withUsualV8Flags(() => new vm.Script(source, {filename, cachedData}));
  if (!cachedData || script.cachedDataRejected) saveCacheSoon(script, cacheFile, stamp);
  const bundle = {exports: {}};
  (script.runInThisContext() as (...args: unknown[]) => void)(bundle, bundle.exports, require, distFolder());
  return bundle.exports;
}

/** A later cache also holds the functions that were compiled on first call. */
function saveCacheSoon(script: vm.Script, file: string, stamp: Buffer): void {
  const stateFolder = statePath();
  const timer = setTimeout(save, SAVE_CACHE_AFTER_MS).unref();
  process.on('exit', save);

  function save(): void {
    clearTimeout(timer);
    process.off('exit', save);
    // The demo moves to a scratch state folder, and must leave nothing in the real one.
    if (statePath() !== stateFolder || !fs.existsSync(stateFolder)) return;
    try {
      const copy = Buffer.concat([stamp, withUsualV8Flags(() => script.createCachedData())]);
      replaceFile(file, Buffer.concat([copy, copy]));
    } catch {
      // A full or read-only disk costs only speed.
    }
  }
}

function readCache(file: string, stamp: Buffer): Buffer | undefined {
  try {
    const bytes = fs.readFileSync(file);
    const copy = bytes.subarray(0, bytes.length / 2);
    // V8 crashes on damaged code, so it is stored twice: comparing costs less than loading a checksum's module.
    const isIntact = copy.equals(bytes.subarray(copy.length));
    // V8 tells builds apart only by the source's length.
    return isIntact && stamp.equals(copy.subarray(0, stamp.length)) ? copy.subarray(stamp.length) : undefined;
  } catch {
    return undefined;
  }
}
