import type {StartService} from '../service.ts';

export const startUsage: StartService = () => ({update() {}, stop() {}});
