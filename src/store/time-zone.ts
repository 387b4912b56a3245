import * as z from 'zod/mini';
import {SECOND_MS} from '../core/time.ts';
import {defineRecords} from './records.ts';

const KEY = 'time-zone';

/** The TZ variable of the user's latest prompt or board. It is empty if that was not set, which is usual. */
const zones = defineRecords(
  'sidecar',
  z.lazy(() => z.object({name: z.string()})),
);

let refreshedAtMs = -Infinity;

/** Reports this process's TZ variable to the sidecar. */
export function recordTimeZone(): void {
  const name = process.env.TZ ?? '';
  if (zones.peek(KEY)?.name !== name) zones.write(KEY, {name});
}

/**
 * Makes `Date` use the current time zone: the TZ that was reported last, or else the machine's. Node looks the zone
 * up once, and again only when TZ is assigned or deleted. That takes a millisecond, so it is done at most each second.
 */
export function refreshTimeZone(): void {
  if (Math.abs(Date.now() - refreshedAtMs) < SECOND_MS) return;
  refreshedAtMs = Date.now();
  const name = zones.read(KEY)?.name ?? process.env.TZ;
  if (name) process.env.TZ = name;
  else delete process.env.TZ;
}
