import fs from 'node:fs';
import path from 'node:path';
import {inspectTerminal} from '../../src/device/terminal/process.ts';
import {findTerminalApp} from '../../src/device/terminal/apps/registry.ts';
import {createCachedRun} from '../../src/system/run.ts';
import {adoptEnv, sessionOf, SLEEP} from '../e2e/desktop/support.ts';
import {announced, hideRealLock, startBus} from '../e2e/support/x11.ts';
import {enterSandbox} from '../support/scratch.ts';
import {waitFor} from '../support/wait.ts';

/** A sandbox with what a Wayland compositor needs. Its own bus stands in for the system bus too. */
export async function enterWaylandSandbox(XDG_CURRENT_DESKTOP) {
  const sandbox = enterSandbox({env: {XDG_CURRENT_DESKTOP}});
  sandbox.env.XDG_RUNTIME_DIR = path.join(sandbox.root, 'run');
  fs.mkdirSync(sandbox.env.XDG_RUNTIME_DIR, {mode: 0o700});
  await startBus(sandbox);
  sandbox.env.DBUS_SYSTEM_BUS_ADDRESS = sandbox.env.DBUS_SESSION_BUS_ADDRESS;
  hideRealLock(sandbox);
  return sandbox;
}

/** Waits for the compositor, and gives its display to the sandbox and to this process. */
export async function adoptWayland(sandbox) {
  await waitFor(() => fs.existsSync(path.join(sandbox.env.XDG_RUNTIME_DIR, 'wayland-0')));
  sandbox.env.WAYLAND_DISPLAY = 'wayland-0';
  adoptEnv(sandbox);
}

/** Calls a method on the sandbox's bus, and gives the reply as gdbus prints it. */
export async function callBus(sandbox, name, object, method, ...args) {
  return (await sandbox.run('gdbus', ['call', '--session', '-d', name, '-o', object, '-m', method, ...args]))
    .stdout;
}

export function waitForBusName(sandbox, name) {
  return sandbox.run('gdbus', ['wait', '--session', '--timeout', '90', name], {reject: true});
}

/** Starts a session in a terminal. The session's command is added to `command`. */
export async function openSession(sandbox, [program, ...args]: string[], env = {}) {
  const {words, pid} = announced(sandbox, SLEEP);
  sandbox.run(program, [...args, ...words], {stdio: 'ignore', env});
  return sessionOf(await pid());
}

export {watchedOf} from '../device/desktop/support.ts';

export async function terminalNameOf({location}) {
  return findTerminalApp(await inspectTerminal(location, createCachedRun()))?.name;
}
