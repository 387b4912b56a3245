import {publishBriefs} from '../store/briefs.ts';
import type {StartService} from '../core/service.ts';

/** Keeps what `segment` reads up to date. */
export const startBriefs: StartService = () => ({update: ({sessions}) => publishBriefs(sessions), stop() {}});
