import {HOOKS_OFF} from '../agents/shared/hooks-off.ts';
import {HOUR_MS} from '../core/time.ts';
import type {StartService} from '../core/service.ts';

const STAY_MS = 72 * HOUR_MS;

/**
 * A session whose hooks are switched off cannot start a sidecar. So a sidecar that has seen such a session keeps running
 * for a few days without any session, and is there to alert for the next one.
 */
export const startHooklessWatch: StartService = () => {
  let hasHooksOff = false;
  let stayUntilMs = 0;
  return {
    update({notes}) {
      if (hasHooksOff) stayUntilMs = Date.now() + STAY_MS;
      hasHooksOff = notes.some(({id}) => id === HOOKS_OFF);
    },
    isBusy: () => hasHooksOff || Date.now() < stayUntilMs,
    stop() {},
  };
};
