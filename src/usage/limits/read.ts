import {expiresAtMs, WINDOWS} from '../model/limit-samples.ts';
import type {RateLimit} from '../../core/board.ts';
import {accounts} from './accounts.ts';
import {directReader, type Reader} from '../../store/reader.ts';
import type {ScanSummary} from '../scan/records.ts';

/** Every account's windows that have not reset since they were read, each moved on by its estimate. */
export function readLimits(
  nowMs: number,
  estimates: ScanSummary['estimates'],
  reader: Reader = directReader,
): RateLimit[] {
  const all = [...accounts.readAll(reader).values()].sort((a, b) => (a.home < b.home ? -1 : 1));
  return all.flatMap(({agent, home: configDir, windows}) =>
    WINDOWS.flatMap((window) => {
      const sample = windows[window];
      if (!sample || expiresAtMs(sample, window) <= nowMs) return [];
      reader.wakeAt(expiresAtMs(sample, window));
      const points = estimates.find(
        (estimate) =>
          estimate.account === configDir &&
          estimate.window === window &&
          estimate.readAtMs === sample.readAtMs,
      )?.points;
      // Only a reading can say that a limit is used up.
      const percent = Math.min(99, Math.round(sample.percent + (points ?? 0)));
      const estimated = (points ?? 0) >= 0.5 && percent > sample.percent;
      return [{agent, account: configDir, window, ...sample, estimated, ...(estimated && {percent})}];
    }),
  );
}
