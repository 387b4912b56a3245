import type {StartService} from './service.ts';

export const startTint: StartService = () => ({update() {}, stop() {}});
