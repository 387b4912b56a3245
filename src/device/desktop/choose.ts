import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import {SECOND_MS} from '../../core/time.ts';
import {type DesktopEnv, type DesktopReports, hasDesktop, uniqueDesktops} from '../../store/sidecar/env.ts';
import {withDeadline} from '../../system/timing.ts';
import {hasAbstractSocket} from '../../system/process/index.ts';
import {hasNotificationServer} from './backends/freedesktop.ts';

/** An alert waits for these checks. */
const CHECK_TIMEOUT_MS = SECOND_MS;

/** The variables that the sidecar should run with. */
export interface DesktopChoice {
  env: DesktopEnv;
  /** The report that they come from, if that desktop was found to work. */
  working?: DesktopEnv;
}

/**
 * Keeps the desktop in use for as long as no other one works better, and otherwise takes the one that was reported last
 * among those that work best.
 */
export async function chooseDesktop({latest, recent, inUse}: DesktopReports): Promise<DesktopChoice> {
  // A new login often has the same display as the last one, with a new session id and a new X authority file.
  const newLogin = recent.find(
    (env) => inUse && isSameDisplay(env, inUse) && countVariables(env) >= countVariables(inUse),
  );
  const ordered = [newLogin, inUse, ...recent].flatMap((env) => (env && hasDesktop(env) ? [env] : []));
  const working = await findBest(uniqueDesktops(ordered));

  const isLatestGone = inUse !== undefined && isSameDisplay(latest, inUse);
  const desktop = working ?? (isLatestGone ? {SSH_CONNECTION: latest.SSH_CONNECTION} : latest);
  // A login over SSH often has a shorter PATH, and its SSH agent goes when it ends.
  const folders = [latest, desktop].flatMap(({PATH}) => PATH?.split(path.delimiter) ?? []);
  const agents = [latest, desktop, ...recent].flatMap(({SSH_AUTH_SOCK}) => SSH_AUTH_SOCK ?? []);
  const SSH_AUTH_SOCK = agents.find((socket) => fs.existsSync(socket)) ?? latest.SSH_AUTH_SOCK;
  return {working, env: {...desktop, PATH: [...new Set(folders)].join(path.delimiter), SSH_AUTH_SOCK}};
}

function isSameDisplay(a: DesktopEnv, b: DesktopEnv): boolean {
  return a.DISPLAY === b.DISPLAY && a.WAYLAND_DISPLAY === b.WAYLAND_DISPLAY;
}

function countVariables({SSH_AUTH_SOCK: _agent, ...variables}: DesktopEnv): number {
  return Object.keys(variables).length;
}

/** The first of those that work best. Banners count for more than a display, which serves only probes and jumps. */
async function findBest(candidates: DesktopEnv[]): Promise<DesktopEnv | undefined> {
  const scores = await Promise.all(candidates.map((env) => scoreDesktop(env, candidates.length === 1)));
  const best = Math.max(0, ...scores);
  return best > 0 ? candidates[scores.indexOf(best)] : undefined;
}

async function scoreDesktop(env: DesktopEnv, isOnlyChoice: boolean): Promise<number> {
  // A display that is gone refuses at once, so a slow one is still there.
  const hasDisplay = await withDeadline(isDisplayUp(env), CHECK_TIMEOUT_MS).catch(() => true);
  // The bus would not change the choice, and asking it loads the D-Bus library.
  if (!usesDbus(env) || (hasDisplay && isOnlyChoice)) return Number(hasDisplay);
  const asked = hasNotificationServer(env, {mayStart: hasDisplay});
  const hasBanners = await withDeadline(asked, CHECK_TIMEOUT_MS).catch(() => false);
  return Number(hasBanners) * 2 + Number(hasDisplay);
}

function usesDbus({WSL_DISTRO_NAME}: DesktopEnv): boolean {
  return process.platform !== 'darwin' && process.platform !== 'win32' && !WSL_DISTRO_NAME;
}

async function isDisplayUp(env: DesktopEnv): Promise<boolean> {
  const exists = (file: string | undefined) => !file || fs.existsSync(file);
  // The console belongs to whoever is logged in at the Mac's screen.
  if (process.platform === 'darwin') return fs.statSync('/dev/console').uid === process.getuid?.();
  if (!usesDbus(env)) return exists(env.WSL_INTEROP);

  const {DISPLAY = '', WAYLAND_DISPLAY, XDG_RUNTIME_DIR = '/', XAUTHORITY, SWAYSOCK} = env;
  if (WAYLAND_DISPLAY) return exists(SWAYSOCK) && isListening(path.resolve(XDG_RUNTIME_DIR, WAYLAND_DISPLAY));
  const number = /^(?:unix)?:(\d+)/.exec(DISPLAY)?.[1];
  // A display on the network cannot be checked cheaply, so it is believed.
  if (number === undefined) return true;
  const socket = `/tmp/.X11-unix/X${number}`;
  // Node 20 cannot connect to an abstract socket, but the kernel lists them.
  return exists(XAUTHORITY) && ((await isListening(socket)) || hasAbstractSocket(socket));
}

function isListening(socketFile: string): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = net.connect({path: socketFile}, () => {
      socket.destroy();
      resolve(true);
    });
    socket.on('error', () => resolve(false));
  });
}
