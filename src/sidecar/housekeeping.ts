import {DAY_MS} from '../core/time.ts';
import {forgetVanishedHomes} from '../store/homes.ts';
import {removeLeftovers} from '../store/leftovers.ts';
import type {StartService} from './service.ts';

/** Tidies the state folder at the start, and then daily. It needs no timer: nothing is left while nothing happens. */
export const startHousekeeping: StartService = () => {
  let tidiedAtMs = 0;
  return {
    update() {
      if (Math.abs(Date.now() - tidiedAtMs) < DAY_MS) return;
      tidiedAtMs = Date.now();
      removeLeftovers();
      forgetVanishedHomes();
    },
    stop() {},
  };
};
