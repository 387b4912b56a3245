import {expiryOf, WINDOWS} from '../model/limit-samples.ts';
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
  return all.flatMap(({agent, home, windows}) =>
    WINDOWS.flatMap((window) => {
      const reading = windows[window];
      if (!reading || expiryOf(reading, window) <= nowMs) return [];
      reader.wakeAt(expiryOf(reading, window));
      const points = estimates.find(
        (estimate) =>
          estimate.account === home && estimate.window === window && estimate.readAtMs === reading.readAtMs,
      )?.points;
      // Only a reading can say that a limit is used up.
      const percent = Math.min(99, Math.round(reading.percent + (points ?? 0)));
      const estimated = (points ?? 0) >= 0.5 && percent > reading.percent;
      return [{agent, account: home, window, ...reading, estimated, ...(estimated && {percent})}];
    }),
  );
}
