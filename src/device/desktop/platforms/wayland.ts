import {type ChildProcess, spawn} from 'node:child_process';
import type {Socket} from 'node:net';
import {MINUTE_MS} from '../../../core/time.ts';
import type {Desktop} from '../desktop.ts';
import {linuxDesktop, packaged} from '../linux.ts';

const THRESHOLD_S = 5;

// Wayland tells only of changes, so swayidle has to stay. Its shell ends it when our pipe closes, even on kill -9.
const SCRIPT = `exec 3<&0
(read -r _ <&3; kill $$) >/dev/null &
exec swayidle -C /dev/null timeout ${THRESHOLD_S} 'echo idle' resume 'echo active'`;

/** Any Wayland compositor. The protocol itself tells of idleness, and nothing about other programs' windows. */
export const wayland: Desktop = {
  ...linuxDesktop(packaged('swayidle', 'noticing that you are away')),
  name: 'Wayland',
  isCurrent: (env) => Boolean(env.WAYLAND_DISPLAY),
  idleMs: waylandIdleMs,
};

let watch: {display?: string; child: ChildProcess; idleSinceMs?: number; endedAtMs?: number} | undefined;

/** The idle time under a Wayland compositor, counted from the first call at the earliest. Null without swayidle. */
async function waylandIdleMs(): Promise<number | null> {
  // One that ended is tried again now and then, as the compositor may have restarted.
  const isDue = watch?.endedAtMs !== undefined && performance.now() - watch.endedAtMs > MINUTE_MS;
  if (!watch || isDue || watch.display !== process.env.WAYLAND_DISPLAY) watch = startWatch();
  if (isDue || watch.endedAtMs !== undefined) return null;
  return watch.idleSinceMs === undefined ? 0 : performance.now() - watch.idleSinceMs;
}

function startWatch(): NonNullable<typeof watch> {
  watch?.child.stdin?.destroy();
  const child = spawn('/bin/sh', ['-c', SCRIPT], {stdio: ['pipe', 'pipe', 'ignore']});
  const started: NonNullable<typeof watch> = {display: process.env.WAYLAND_DISPLAY, child};
  child.stdout.on('data', (lines: Buffer) => {
    const isIdle = lines.toString().endsWith('idle\n');
    started.idleSinceMs = isIdle ? performance.now() - THRESHOLD_S * 1000 : undefined;
  });
  const onEnd = () => void (started.endedAtMs = performance.now());
  child.on('error', onEnd).on('exit', onEnd).unref();
  for (const pipe of [child.stdin, child.stdout]) (pipe as Socket).unref();
  return started;
}
