import {publishBriefs} from './status-cache.ts';
import type {StartService} from '../core/service.ts';

/** Keeps what `segment` reads up to date. */
export const startBriefs: StartService = () => ({update: ({sessions}) => publishBriefs(sessions), stop() {}});
