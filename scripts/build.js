// Bundles each command, the hook and the sidecar on its own, so that none pays for another's code at start.
import fs from 'node:fs';
import {isBuiltin} from 'node:module';
import path from 'node:path';
import {build, transform} from 'esbuild';

const root = path.join(import.meta.dirname, '..');
const dist = path.join(root, 'dist');
const {version} = JSON.parse(fs.readFileSync(path.join(root, 'package.json'), 'utf8'));

/** Ink awaits at the top level, which CommonJS cannot do, so its bundles export a promise of their exports. */
const awaitingBundles = {tui: 'src/tui/main.tsx'};

const bundles = {
  cleanup: 'src/sessions/cleanup/after-command.ts',
  feed: 'src/sessions/board.ts',
  sidecar: 'src/sidecar/main.ts',
  jump: 'src/device/jump.ts',
};
for (const file of fs.readdirSync(path.join(root, 'src'), {recursive: true})) {
  const {dir, name, ext} = path.parse(file);
  if (path.basename(dir) === 'commands' && ext === '.ts' && name !== 'specs')
    bundles[`command-${name}`] = path.join('src', file);
}

/** Only editing settings needs these, and they build their tables on load, which every hook would pay for. */
const droppableJsonEditing = {
  name: 'droppable-json-editing',
  setup(builder) {
    builder.onResolve(
      {filter: /^\.\/(impl\/)?(string-intern|format|edit)(\.js)?$/},
      ({path: name, resolveDir}) =>
        resolveDir.includes('jsonc-parser')
          ? {path: path.join(resolveDir, name.replace(/(\.js)?$/, '.js')), sideEffects: false}
          : undefined,
    );
  },
};

/**
 * Node's own modules come through one `require` each. esbuild's interop would copy all their properties for every
 * file that imports them, and inside the wrapper of an awaiting bundle an `import` statement is illegal.
 */
const builtinsByRequire = {
  name: 'builtins-by-require',
  setup(builder) {
    builder.onResolve({filter: /^(node:.*|[a-z_]+)$/}, ({path: name, kind}) =>
      kind !== 'require-call' && isBuiltin(name)
        ? {path: name.replace(/^(node:)?/, 'node:'), namespace: 'builtin', sideEffects: false}
        : undefined,
    );
    builder.onLoad({filter: /./, namespace: 'builtin'}, async ({path: name}) => {
      const names = Object.keys(await import(name)).filter((key) => key !== 'default' && !key.includes('.'));
      const named = names.map((key) => `export const ${key} = /* @__PURE__ */ (() => builtin.${key})();`);
      return {contents: [`const builtin = require('${name}'); export default builtin;`, ...named].join('\n')};
    });
  },
};

/** The D-Bus library needs these only for introspection and for addresses, and `bus.ts` uses neither. */
const withoutDbusExtras = {
  name: 'without-dbus-extras',
  setup(builder) {
    builder.onResolve({filter: /^(xml2js|event-stream|abstract-socket)$/}, ({path: name, importer}) =>
      importer.includes('dbus-native') ? {path: name, namespace: 'empty'} : undefined,
    );
    builder.onLoad({filter: /./, namespace: 'empty'}, () => ({contents: ''}));
  },
};

/**
 * The settings import the registry of alert channels only for its names. Here they get those names as a plain list,
 * which keeps the channels' code out of every bundle that merely reads the settings.
 */
const registry = await transform(fs.readFileSync(path.join(root, 'src/alerts/channels.ts')), {loader: 'ts'});
const {CHANNEL_NAMES} = await import(`data:text/javascript,${encodeURIComponent(registry.code)}`);
const channelNamesOnly = {
  name: 'channel-names-only',
  setup(builder) {
    builder.onResolve({filter: /^\.\/channels\.ts$/}, ({path: name, importer}) =>
      importer === path.join(root, 'src/alerts/settings.ts') ? {path: name, namespace: 'names'} : undefined,
    );
    builder.onLoad({filter: /./, namespace: 'names'}, () => ({
      contents: `export const CHANNEL_NAMES = ${JSON.stringify(CHANNEL_NAMES)};`,
    }));
  },
};

const shared = {
  absWorkingDir: root,
  bundle: true,
  platform: 'node',
  target: 'node20.19',
  format: 'cjs',
  minifyWhitespace: true,
  minifySyntax: true,
  external: ['serialport', 'bufferutil', 'utf-8-validate'],
  mainFields: ['module', 'main'],
  // Bundles run through `vm.Script`, where a real `import()` is not available.
  supported: {'dynamic-import': false},
  outExtension: {'.js': '.cjs'},
  logLevel: 'warning',
  plugins: [droppableJsonEditing, builtinsByRequire, withoutDbusExtras, channelNamesOnly],
  define: {
    // React's development build records every render, and would exhaust the heap within days.
    'process.env.NODE_ENV': '"production"',
    'process.env.DEV': '"false"',
    BUILD: JSON.stringify({version, builtAtMs: Date.now()}),
  },
};

const withoutDevtools = {
  name: 'without-devtools',
  setup(builder) {
    builder.onLoad({filter: /ink[\\/]build[\\/]devtools\.js$/}, () => ({contents: ''}));
  },
};

function buildAwaiting([name, entry]) {
  return build({
    ...shared,
    format: 'esm',
    stdin: {contents: `import * as all from './${entry}'; BUNDLE_EXPORTS = all;`, resolveDir: root},
    outfile: path.join(dist, 'bundles', `${name}.cjs`),
    banner: {js: 'module.exports=(async()=>{"use strict";let BUNDLE_EXPORTS;'},
    footer: {js: 'return BUNDLE_EXPORTS})()'},
    // Yoga would fetch its own inlined WebAssembly, which loads all of Node's HTTP stack.
    define: {
      ...shared.define,
      fetch: 'undefined',
      'import.meta.url': '"file:///"',
      'import.meta.resolve': 'undefined',
    },
    plugins: [...shared.plugins, withoutDevtools],
  });
}

/**
 * Each agent's `hook.ts` gets a bundle, and so does whatever it loads with `import()`: even code that never runs
 * costs a hook time.
 */
function buildHook(agent) {
  const outfile = (...parts) => path.join(dist, 'bundles', `${['hook', agent, ...parts].join('-')}.cjs`);
  const apart = {
    name: 'lazy-imports-apart',
    setup(builder) {
      builder.onResolve({filter: /^\.\//}, async ({path: file, kind, resolveDir}) => {
        if (kind !== 'dynamic-import') return undefined;
        const {name} = path.parse(file);
        await build({...shared, entryPoints: [path.join(resolveDir, file)], outfile: outfile(name)});
        return {path: `hook-${agent}-${name}`, namespace: 'bundle'};
      });
      builder.onLoad({filter: /./, namespace: 'bundle'}, ({path: name}) => ({
        contents: `import {loadBundle} from './src/store/bundles.ts'; module.exports = loadBundle('${name}');`,
        resolveDir: root,
      }));
    },
  };
  const contents = `import {hook} from './src/agents/${agent}/hook/hook.ts';
    import {runHook} from './src/hook/main.ts';
    runHook('${agent}', hook);`;
  return build({
    ...shared,
    stdin: {contents, resolveDir: root},
    outfile: outfile(),
    plugins: [...shared.plugins, apart],
  });
}

const agents = fs
  .readdirSync(path.join(root, 'src/agents'))
  .filter((name) => !name.includes('.') && name !== 'shared');

fs.rmSync(dist, {recursive: true, force: true});
await Promise.all([
  build({...shared, entryPoints: bundles, outdir: path.join(dist, 'bundles')}),
  ...agents.map(buildHook),
  ...Object.entries(awaitingBundles).map(buildAwaiting),
  build({
    ...shared,
    entryPoints: {bellboard: 'src/cli/main.ts', hook: 'src/hook/entry.ts', sidecar: 'src/sidecar/entry.ts'},
    outdir: dist,
    banner: {js: '#!/usr/bin/env node'},
  }),
]);
