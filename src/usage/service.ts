import {type Memory, memorySchema, usageNotices} from './model/notices.ts';
import {defineRecord} from '../store/records.ts';
import {createScanTrigger} from './scan/trigger.ts';
import type {StartService} from '../core/service.ts';

const memories = defineRecord('usage/alerted', memorySchema);

/** Keeps the ledger current, and alerts on contexts and limits. */
export const startUsage: StartService = (sidecar) => {
  const scans = createScanTrigger();
  let memory: Memory = memories.read() ?? {full: [], limits: {}};
  let awaitsReset = false;

  return {
    update(board) {
      scans.update(board);
      const next = usageNotices(memory, board, Date.now());
      for (const notice of next.notices) sidecar.notify(notice);
      const isChanged = JSON.stringify(next.memory) !== JSON.stringify(memory);
      memory = next.memory;
      awaitsReset =
        board.settings.usage.limitAlerts.comingBack &&
        Object.values(memory.limits).some(({percent}) => percent >= 100);
      if (isChanged) memories.write(memory);
    },
    isBusy: () => awaitsReset,
    stop: () => scans.stop(),
  };
};
