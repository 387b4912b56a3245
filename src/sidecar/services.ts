import {CONNECTION_STARTERS} from '../agents/registry.ts';
import {startHooksOffWatch} from '../agents/shared/hooks-off.ts';
import {startLearningWindows} from '../alerts/presence.ts';
import {startAlerts} from '../alerts/service.ts';
import type {Board} from '../core/board.ts';
import type {Service, StartService} from '../core/service.ts';
import {startBeacon} from '../device/beacon/service.ts';
import {startBannerClicks} from '../device/desktop/clicks.ts';
import {startTint} from '../device/terminal/tint/service.ts';
import {startStatusBar} from '../device/terminal/tmux/status-bar.ts';
import {startWindowNames} from '../device/terminal/tmux/window-names.ts';
import {startHosts} from '../hosts/service.ts';
import {startCleanup} from '../sessions/cleanup/service.ts';
import {startStatusCache} from '../sessions/status-cache.ts';
import {watchWith} from '../store/live-reader.ts';
import {logErrors, logFault} from '../store/log.ts';
import {pings} from '../store/sidecar/ping.ts';
import {startUsage} from '../usage/service.ts';
import {startHandover} from './pidfile.ts';

const startAgentConnections: StartService = () => {
  const connections = CONNECTION_STARTERS.map((start) => start());
  return {
    update() {},
    async stop() {
      await Promise.all(connections.map(async (connection) => connection.stop()));
    },
  };
};

/** Answers the pings of `doctor`. */
const startPings: StartService = () => {
  const watcher = watchWith((reader) => {
    for (const token of pings.keys(reader)) logErrors('ping', () => pings.remove(token));
  });
  return {update() {}, stop: () => watcher.stop()};
};

const SERVICES: Record<string, StartService> = {
  'agent connections': startAgentConnections,
  windows: startLearningWindows,
  'banner clicks': startBannerClicks,
  beacon: startBeacon,
  hosts: startHosts,
  usage: startUsage,
  segment: startStatusCache,
  tint: startTint,
  'status bar': startStatusBar,
  'window names': startWindowNames,
  cleanup: startCleanup,
  pings: startPings,
  handover: startHandover,
  'sessions without hooks': startHooksOffWatch,
};

/** Starts every service, and returns one service that forwards to all of them. */
export async function startServices() {
  const running = new Map<string, Service>();
  const alerts = await startAlerts();
  for (const [name, start] of Object.entries(SERVICES))
    logErrors(name, () => running.set(name, start(alerts)));
  running.set('alerts', alerts);

  return {
    update(board: Board): void {
      for (const [name, service] of running) logErrors(name, () => service.update(board));
    },
    isBusy: () => [...running.values()].some((service) => service.isBusy?.()),
    async stop() {
      const stopOne = async (service: Service) => service.stop();
      await Promise.all(
        [...running].map(([name, service]) => stopOne(service).catch((error) => logFault(name, error))),
      );
    },
  };
}
