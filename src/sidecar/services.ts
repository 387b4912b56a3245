import {LINKS} from '../agents/links.ts';
import type {Board} from '../core/board.ts';
import {startBeacon} from './beacon/service.ts';
import {attempt, logFault} from './faults.ts';
import {startHosts} from './hosts/service.ts';
import {startPhone} from './phone/service.ts';
import type {Service, Sidecar, StartService} from './service.ts';
import {startUsage} from './usage/service.ts';

const startLinks: StartService = () => {
  const links = LINKS.map((start) => start());
  return {
    update() {},
    async stop() {
      await Promise.all(links.map(async (link) => link.stop()));
    },
  };
};

const SERVICES: Record<string, StartService> = {
  'agent links': startLinks,
  phone: startPhone,
  beacon: startBeacon,
  hosts: startHosts,
  usage: startUsage,
};

/** Starts every service, and gives them as one. */
export function startServices(): Pick<Required<Service>, 'update' | 'isBusy' | 'stop'> {
  const running = new Map<string, Service>();
  const sidecar: Sidecar = {notify() {}};
  for (const [name, start] of Object.entries(SERVICES))
    attempt(name, () => running.set(name, start(sidecar)));

  return {
    update(board: Board) {
      for (const [name, service] of running) attempt(name, () => service.update(board));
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
