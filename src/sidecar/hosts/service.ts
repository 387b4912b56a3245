import type {StartService} from '../service.ts';

export const startHosts: StartService = () => ({update() {}, stop() {}});
