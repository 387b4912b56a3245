import type {StartService} from './service.ts';

export const startStatusBar: StartService = () => ({update() {}, stop() {}});
