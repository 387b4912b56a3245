import type {StartService} from '../service.ts';

export const startPhone: StartService = () => ({update() {}, stop() {}});
