import type {StartService} from '../service.ts';

export const startBeacon: StartService = () => ({update() {}, stop() {}});
