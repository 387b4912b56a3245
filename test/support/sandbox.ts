import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import {execa} from 'execa';
import {listProcesses, signalEach} from './processes.ts';
import {waitFor} from './wait.ts';

export const ROOT = path.join(import.meta.dirname, '../..');
export const CLI = path.join(ROOT, 'dist/bellboard.cjs');
export const HOOK = path.join(ROOT, 'dist/hook.cjs');

// Codex refuses a home under the system's temporary folder, and a socket's path must stay short.
const PARENT = process.platform === 'linux' ? '/var/tmp' : os.tmpdir();
const SYSTEM_PATH =
  process.platform === 'win32' ? [process.env.PATH] : ['/usr/bin', '/bin', '/usr/sbin', '/sbin'];
// The tests use the first tmux on the caller's PATH, so that they can be run on any version of it.
const TMUX_FOLDER = (process.env.PATH ?? '')
  .split(path.delimiter)
  .filter((folder) => fs.existsSync(path.join(folder, 'tmux')))
  .slice(0, 1)
  .filter((folder) => !SYSTEM_PATH.includes(folder));
const WINDOWS_VARIABLES = ['SystemRoot', 'PATHEXT', 'ComSpec', 'ProgramFiles'];

/**
 * A scratch home with a cleared environment. Everything that a test runs goes through one, so that nothing touches
 * the real home, agents or tmux server. The sidecar stays off unless `sidecar` is set.
 */
export function createSandbox({sidecar = false, homeName = 'home', env: extra = {}} = {}) {
  const root = fs.realpathSync(fs.mkdtempSync(path.join(PARENT, 'bb-')));
  const [home, bin, tmp] = [homeName, 'bin', 'tmp'].map((name) => path.join(root, name));
  for (const folder of [home, bin, tmp]) fs.mkdirSync(folder, {mode: 0o700});
  const env: Record<string, string> = {
    HOME: home,
    PATH: [bin, ...TMUX_FOLDER, path.dirname(process.execPath), ...SYSTEM_PATH].join(path.delimiter),
    TMPDIR: tmp,
    TMUX_TMPDIR: tmp,
    LANG: 'C.UTF-8',
    TERM: 'xterm-256color',
    ...(process.platform === 'win32' && {
      USERPROFILE: home,
      TEMP: tmp,
      ...Object.fromEntries(WINDOWS_VARIABLES.map((name) => [name, process.env[name]])),
    }),
    ...(!sidecar && {BELLBOARD_NO_SIDECAR: '1'}),
    ...extra,
  };
  const cleanups: (() => unknown)[] = [];

  /** Runs a program in the sandbox. It does not throw on a failing exit; it is killed with the sandbox. */
  function run(program, args: string[] = [], options: any = {}): any {
    const child = execa(program, args, {
      cwd: home,
      reject: false,
      ...options,
      extendEnv: false,
      env: {...env, ...options.env},
    });
    cleanups.push(() => child.kill('SIGKILL'));
    return child;
  }

  const sandbox = {
    root,
    home,
    /** First on the PATH: put stand-in programs here. */
    bin,
    env,
    state: path.join(home, '.local/state/bellboard'),
    run,
    bellboard: (args, options = {}) => run(process.execPath, [CLI, ...args], options),
    status: async () => JSON.parse((await sandbox.bellboard(['status', '--json'])).stdout),
    /** Writes a file under the home, and gives its path. Anything but text or bytes is written as JSON. */
    write(name, content, mode?) {
      const file = path.resolve(home, name);
      fs.mkdirSync(path.dirname(file), {recursive: true});
      const isRaw = typeof content === 'string' || content instanceof Uint8Array;
      fs.writeFileSync(file, isRaw ? content : JSON.stringify(content), {mode});
      return file;
    },
    read: (name) => fs.readFileSync(path.resolve(home, name), 'utf8'),
    configure: (settings) => sandbox.write('.config/bellboard/config.json', settings),
    /** Cleanups run in reverse order. */
    onDispose: (cleanup) => void cleanups.push(cleanup),
    async dispose() {
      for (const cleanup of cleanups.toReversed()) await cleanup();
      // A dying process can still start another, as a last hook starts a sidecar.
      await waitFor(() => endStrays(root) === 0 && remove(root));
    },
  };
  return sandbox;
}

/** Ends the detached processes that this sandbox started, such as a sidecar. Gives how many there were. */
function endStrays(root) {
  const pids = listProcesses(root);
  signalEach(pids, 'SIGKILL');
  return pids.length;
}

function remove(root) {
  try {
    fs.rmSync(root, {recursive: true, force: true});
    return true;
  } catch (error) {
    if (['ENOTEMPTY', 'EBUSY', 'EPERM'].includes(error.code)) return false;
    throw error;
  }
}
