import {writeStatusCache} from './status-cache.ts';
import type {StartService} from '../core/service.ts';

/** Keeps what `segment` reads up to date. */
export const startStatusCache: StartService = () => ({
  update: ({sessions}) => writeStatusCache(sessions),
  stop() {},
});
