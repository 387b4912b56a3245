// Builds three small entry points and the bundles that they load, so that a run pays only for the code that it needs.
//
// A source file is a bundle when it is a command (`commands/NAME.ts`) or when it has a line `// @bundle NAME`. An
// `import()` of such a file becomes a call of `loadBundle`, which runs `dist/bundles/NAME.cjs` anew. A bundle has its
// own copy of everything that it imports, so bundles share no variables and no classes.
//
// A file with a line `// @lazy-bundle NAME` is imported as usual, and may export only functions. Its bundle is loaded
// when one of them is first called, which is for code that cannot await, such as a source.
import fs from 'node:fs';
import {isBuiltin} from 'node:module';
import path from 'node:path';
import {build, transform} from 'esbuild';

const root = path.join(import.meta.dirname, '..');
const src = path.join(root, 'src');
const dist = path.join(root, 'dist');
const {version} = JSON.parse(fs.readFileSync(path.join(root, 'package.json'), 'utf8'));

/** Ink awaits at the top level, which CommonJS cannot do, so this bundle exports a promise of its exports. */
const INK_BUNDLE = 'tui';

/** The source file of each bundle, by the bundle's name. */
function findBundles() {
  const found = new Map();
  for (const entry of fs.readdirSync(src, {recursive: true}).filter((name) => /\.tsx?$/.test(name))) {
    const file = path.join(src, entry);
    const {dir, name: stem} = path.parse(file);
    const isCommand = path.basename(dir) === 'commands' && stem !== 'specs';
    const name = isCommand
      ? `command-${stem}`
      : /^\/\/ @(?:lazy-)?bundle (\S+)/m.exec(fs.readFileSync(file, 'utf8'))?.[1];
    if (found.has(name)) throw new Error(`${file} and ${found.get(name)} are both the bundle "${name}".`);
    if (name) found.set(name, file);
  }
  return found;
}

const bundles = findBundles();
const bundleNames = new Map([...bundles].map(([name, file]) => [file, name]));

const lazyFiles = [...bundles.values()].filter((file) =>
  /^\/\/ @lazy-bundle /m.test(fs.readFileSync(file, 'utf8')),
);
const loaderFile = JSON.stringify(path.join(src, 'store/bundles.ts'));

/** Replaces each lazy bundle's file with functions that load the bundle, except where that file is the entry point. */
const lazyBundles = {
  name: 'lazy-bundles',
  setup(builder) {
    builder.onResolve({filter: /^(\/|\w:)/}, ({path: file, kind}) =>
      kind === 'entry-point' && lazyFiles.includes(file) ? {path: file, suffix: '?whole'} : undefined,
    );
    builder.onLoad({filter: /\.ts$/, namespace: 'file'}, ({path: file, suffix}) => {
      if (!lazyFiles.includes(file) || suffix === '?whole') return undefined;
      const exported = fs
        .readFileSync(file, 'utf8')
        .matchAll(/^export (?:const|(?:async )?function) (\w+)/gm);
      const load = `(bundle ??= loadBundle('${bundleNames.get(file)}'))`;
      const functions = [...exported].map(
        ([, name]) => `export const ${name} = (...args) => ${load}.${name}(...args);`,
      );
      return {contents: [`import {loadBundle} from ${loaderFile}; let bundle;`, ...functions].join('\n')};
    });
  },
};

/** Rewrites the source, because esbuild's own `import()` would add wrappers that every hook pays for. */
const importsAsLoadBundle = {
  name: 'imports-as-load-bundle',
  setup(builder) {
    builder.onLoad({filter: /\.tsx?$/, namespace: 'file'}, ({path: file}) => {
      const source = fs.readFileSync(file, 'utf8');
      const edited = source.replace(/(?<!typeof )\bimport\(\s*'(\.[^']+)',?\s*\)/g, (call, target) => {
        const name = bundleNames.get(path.resolve(path.dirname(file), target));
        return name ? `(async () => loadBundle('${name}'))()` : call;
      });
      if (edited === source) return undefined;
      return {contents: `${edited}import {loadBundle} from ${loaderFile};`, loader: 'default'};
    });
  },
};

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
    builder.onResolve({filter: /^(node:.*|[a-z_]+)$/}, ({path: name, kind, importer}) => {
      if (kind === 'require-call' || !isBuiltin(name)) return undefined;
      // A lazy `import()` of a library wraps all that the library imports, so libraries get copies of their own.
      const suffix = importer.includes('node_modules') ? '?library' : '';
      return {path: name.replace(/^(node:)?/, 'node:'), suffix, namespace: 'builtin', sideEffects: false};
    });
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

/**
 * esbuild keeps every export of a module that is put in a list, so each hook would hold every agent's installer and
 * usage parser. This expands the registry's `AGENTS.map((agent) => agent.info)` to `[claude.info, codex.info]`, which
 * means the same, and lets esbuild drop the parts that a bundle does not use.
 */
const onlyUsedAgentParts = {
  name: 'only-used-agent-parts',
  setup(builder) {
    builder.onLoad({filter: /src[\\/]agents[\\/]registry\.ts$/}, ({path: file}) => {
      const source = fs.readFileSync(file, 'utf8');
      const names = /AGENTS: Agent\[\] = \[([^\]]+)\]/.exec(source)[1].match(/\w+/g);
      const expand = (_, part) => `[${names.map((name) => `${name}.${part}`).join(', ')}]`;
      return {contents: source.replace(/AGENTS\.map\(\(agent\) => agent\.(\w+)\)/g, expand), loader: 'ts'};
    });
    builder.onResolve({filter: /^\.\//}, ({path: file, importer, resolveDir}) =>
      /src[\\/]agents[\\/][^\\/]+[\\/]agent\.ts$/.test(importer)
        ? {path: path.join(resolveDir, file), sideEffects: false}
        : undefined,
    );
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
  plugins: [
    lazyBundles,
    importsAsLoadBundle,
    droppableJsonEditing,
    builtinsByRequire,
    withoutDbusExtras,
    onlyUsedAgentParts,
    channelNamesOnly,
  ],
  define: {
    // React's development build records every render, and would exhaust the heap within days.
    'process.env.NODE_ENV': '"production"',
    'process.env.DEV': '"false"',
    // Not one object, which esbuild would make a module that every other module has to initialise.
    BUILD_VERSION: JSON.stringify(version),
    BUILT_AT_MS: String(Date.now()),
  },
};

const withoutDevtools = {
  name: 'without-devtools',
  setup(builder) {
    builder.onLoad({filter: /ink[\\/]build[\\/]devtools\.js$/}, () => ({contents: ''}));
  },
};

const inkTextFile = path.join(src, 'tui/runtime/ink-text.ts');

/** Ink and its libraries measure and split text with `ink-text.ts`. */
const quickInkText = {
  name: 'quick-ink-text',
  setup(builder) {
    builder.onResolve({filter: /^string-width$/}, ({importer}) =>
      importer.includes('node_modules') ? {path: inkTextFile} : undefined,
    );
    const replaceIn = (filter, before, after) =>
      builder.onLoad({filter}, ({path: file}) => {
        const source = fs.readFileSync(file, 'utf8');
        if (!source.includes(before)) throw new Error(`${file} no longer has "${before}". Update the build.`);
        const imports = `import {FrameCache, GraphemeSegmenter} from ${JSON.stringify(inkTextFile)};`;
        return {contents: imports + source.replaceAll(before, after)};
      });
    const splitters =
      /(ansi-tokenize.build.tokenize|wrap-ansi.index|slice-ansi.tokenize-ansi|ink.build.line-update)\.js$/;
    replaceIn(splitters, 'new Intl.Segmenter(', 'new GraphemeSegmenter(');
    replaceIn(/ink.build.output\.js$/, 'styledChars = new Map()', 'styledChars = new FrameCache()');
    // Each of these caches would grow to 8,192 lines, which takes days and looks like a leak. A screen needs far fewer.
    replaceIn(/ink.build.(measure|wrap)-text\.js$/, 'maxSize: 4096', 'maxSize: 256');
  },
};

function buildInkBundle() {
  const entry = JSON.stringify(bundles.get(INK_BUNDLE));
  return build({
    ...shared,
    format: 'esm',
    stdin: {contents: `import * as all from ${entry}; BUNDLE_EXPORTS = all;`, resolveDir: root},
    outfile: path.join(dist, 'bundles', `${INK_BUNDLE}.cjs`),
    banner: {js: 'module.exports=(async()=>{"use strict";let BUNDLE_EXPORTS;'},
    footer: {js: 'return BUNDLE_EXPORTS})()'},
    // Yoga would fetch its own inlined WebAssembly, which loads all of Node's HTTP stack.
    define: {
      ...shared.define,
      fetch: 'undefined',
      'import.meta.url': '"file:///"',
      'import.meta.resolve': 'undefined',
    },
    plugins: [...shared.plugins, withoutDevtools, quickInkText],
  });
}

const otherBundles = Object.fromEntries([...bundles].filter(([name]) => name !== INK_BUNDLE));

/** The code that runs inside each agent that has a `plugin/main.ts`. See `src/agents/shared/plugin/installer.ts`. */
const agentPlugins = Object.fromEntries(
  fs
    .readdirSync(path.join(src, 'agents'))
    .map((id) => [`plugin-${id}`, path.join(src, 'agents', id, 'plugin', 'main.ts')])
    .filter(([, file]) => fs.existsSync(file)),
);

fs.rmSync(dist, {recursive: true, force: true});
await Promise.all([
  build({...shared, entryPoints: otherBundles, outdir: path.join(dist, 'bundles')}),
  buildInkBundle(),
  build({...shared, entryPoints: agentPlugins, outdir: dist}),
  // The plugin runs inside Claude Code, which has no Node, and reads the source for the calls that it makes.
  build({
    absWorkingDir: root,
    bundle: true,
    platform: 'neutral',
    target: 'es2023',
    mainFields: ['module'],
    plugins: [droppableJsonEditing],
    logLevel: 'warning',
    entryPoints: ['src/agents/claude/plugin/register.ts'],
    outfile: path.join(dist, 'bundles', 'claude-plugin.js'),
  }),
  build({
    ...shared,
    entryPoints: {bellboard: 'src/cli/main.ts', hook: 'src/hook/main.ts', sidecar: 'src/sidecar/entry.ts'},
    outdir: dist,
    banner: {js: '#!/usr/bin/env node'},
  }),
]);

// esbuild leaves regular expressions as they are, and one character outside ASCII doubles a bundle's size in memory.
// `loadBundle` relies on this step.
for (const name of bundles.keys()) {
  const file = path.join(dist, 'bundles', `${name}.cjs`);
  const escape = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replace(/[\u0080-\uFFFF]/g, escape));
}
