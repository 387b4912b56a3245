import {CONNECTION_STARTERS} from '../agents/registry.ts';
import type {Board} from '../core/board.ts';
import {startLearningWindows} from '../alerts/presence/publish.ts';
import {startAlerts} from '../alerts/service.ts';
import {startBeacon} from '../device/beacon/service.ts';
import {startStatusCache} from '../sessions/status-cache.ts';
import {logErrors, logFault} from '../store/log.ts';
import {startHandover} from './handover.ts';
import {startHooklessWatch} from './hookless.ts';
import {startHosts} from '../hosts/service.ts';
import {startCleanup} from '../sessions/cleanup/service.ts';
import {startPings} from './ping.ts';
import type {Service, StartService} from '../core/service.ts';
import {startStatusBar} from '../device/terminal/tmux/status-bar.ts';
import {startTint} from '../device/terminal/tint/service.ts';
import {startUsage} from '../usage/service.ts';

const startLinks: StartService = () => {
  const links = CONNECTION_STARTERS.map((start) => start());
  return {
    update() {},
    async stop() {
      await Promise.all(links.map(async (link) => link.stop()));
    },
  };
};

const SERVICES: Record<string, StartService> = {
  'agent links': startLinks,
  windows: startLearningWindows,
  beacon: startBeacon,
  hosts: startHosts,
  usage: startUsage,
  segment: startStatusCache,
  tint: startTint,
  'status bar': startStatusBar,
  housekeeping: startCleanup,
  pings: startPings,
  handover: startHandover,
  'sessions without hooks': startHooklessWatch,
};

/** Starts every service, and gives them as one. */
export async function startServices(): Promise<{
  update(board: Board): void;
  isBusy(): boolean;
  stop(): Promise<void>;
}> {
  const running = new Map<string, Service>();
  const alerts = await startAlerts();
  for (const [name, start] of Object.entries(SERVICES))
    logErrors(name, () => running.set(name, start(alerts)));
  running.set('alerts', alerts);

  return {
    update(board) {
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
