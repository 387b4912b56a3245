import {type NoticeState, noticeStateSchema, planUsageNotices} from './model/notices.ts';
import {defineRecord} from '../store/records.ts';
import {createScanTrigger} from './scan/trigger.ts';
import type {StartService} from '../core/service.ts';
import {isSameJson} from '../core/json.ts';

const noticeStates = defineRecord('usage/alerted', noticeStateSchema);

/** Keeps the ledger current, and alerts on contexts and limits. */
export const startUsage: StartService = (sidecar) => {
  const scans = createScanTrigger();
  let state: NoticeState = noticeStates.read() ?? {full: [], limits: {}};
  let awaitsReset = false;

  return {
    update(board) {
      scans.update(board);
      const next = planUsageNotices(state, board, Date.now());
      for (const notice of next.notices) sidecar.notify(notice);
      const isChanged = !isSameJson(next.state, state);
      state = next.state;
      awaitsReset =
        board.settings.usage.limitAlerts.comingBack &&
        Object.values(state.limits).some(({percent}) => percent >= 100);
      if (isChanged) noticeStates.write(state);
    },
    isBusy: () => awaitsReset,
    stop: () => scans.stop(),
  };
};
