// Loaded into every Node process of a simulated Mac. The platform reads `darwin`, `/proc` is missing, file events
// behave as those of FSEvents, and each process that is started is recorded.
const childProcess = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');

const root = process.env.SIMULATED_MAC;
const bin = path.join(root, 'bin');
const {appendFileSync, readFileSync, statSync, watch} = fs;
/** libuv asks FSEvents to collect events for this long. */
const LATENCY_MS = 50;
/** All folders share one stream. It starts again, and loses events, whenever a watch is added or closed. */
const RESTART_MS = 30;

Object.defineProperty(process, 'platform', {value: 'darwin'});
// Hooks and the sidecar get no NODE_OPTIONS, but they are started by this path, which loads this file again.
process.execPath = path.join(bin, 'node');

for (const name of ['open', 'readFile', 'readdir', 'readlink', 'stat', 'lstat', 'exists']) {
  const original = fs[`${name}Sync`];
  fs[`${name}Sync`] = (file, ...rest) => {
    // The console belongs to the user at the screen.
    if (file === '/dev/console') return original(root, ...rest);
    return original(String(file).startsWith('/proc') ? path.join(root, 'no-proc') : file, ...rest);
  };
}

// Claude Code for Linux names its pid namespace in its status file. These are the values that it writes on macOS.
const parse = JSON.parse;
JSON.parse = (...args) => {
  const value = parse(...args);
  if (value?.pidDomain)
    Object.assign(value, {pidDomain: 'darwin', procStart: new Date(value.startedAt).toString()});
  return value;
};

let restartedAtMs = -Infinity;

function areEventsLost() {
  try {
    return JSON.parse(readFileSync(path.join(root, 'desktop.json'), 'utf8')).fileEvents === 'lost';
  } catch {
    // The sandbox is being removed.
    return true;
  }
}

fs.watch = (file, listener) => {
  const isFolder = statSync(file).isDirectory();
  let isOpen = true;
  const watcher = watch(file, (type, name) => {
    if (areEventsLost()) return;
    // A single file is watched by kqueue, which loses nothing.
    if (!isFolder) return listener(type, name);
    // FSEvents tells of an append only when the writer closes the file, and Codex keeps its transcript open.
    if (type === 'change' && name?.startsWith('rollout-')) return;
    const fromMs = performance.now() - RESTART_MS;
    setTimeout(() => isOpen && restartedAtMs < fromMs && listener(type, name), LATENCY_MS).unref();
  });
  const noteRestart = () => isFolder && (restartedAtMs = performance.now());
  const close = watcher.close.bind(watcher);
  watcher.close = () => {
    isOpen = false;
    noteRestart();
    close();
  };
  noteRestart();
  return watcher;
};

for (const name of ['spawn', 'spawnSync', 'execFile', 'execFileSync']) {
  const original = childProcess[name];
  childProcess[name] = (program, args, ...rest) => {
    const start = {
      atMs: Date.now(),
      by: path.basename(process.argv[1] ?? ''),
      command: [program, args].flat().join(' ').slice(0, 500),
    };
    appendFileSync(path.join(root, 'starts.jsonl'), `${JSON.stringify(start)}\n`);
    const isApples = program === '/bin/ps' || program === '/usr/sbin/lsof';
    return original(isApples ? path.join(bin, path.basename(program)) : program, args, ...rest);
  };
}
