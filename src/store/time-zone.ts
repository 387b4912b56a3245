import * as z from 'zod/mini';
import {SECOND_MS} from '../core/time.ts';
import {defineRecord} from './records.ts';

/** The TZ variable of the user's latest prompt or board. It is empty if that was not set, which is usual. */
const timeZone = defineRecord(
  'sidecar',
  z.lazy(() => z.object({name: z.string()})),
  'time-zone',
);

let refreshedAtMs = -Infinity;

/** Reports this process's TZ variable to the sidecar. */
export function recordTimeZone(): void {
  const name = process.env.TZ ?? '';
  if (timeZone.peek()?.name !== name) timeZone.write({name});
}

/**
 * Makes `Date` use the current time zone: the TZ that was reported last, or else the machine's. Node looks the zone
 * up once, and again only when TZ is assigned or deleted. That takes a millisecond, so it is done at most each second.
 */
export function refreshTimeZone(): void {
  if (Math.abs(Date.now() - refreshedAtMs) < SECOND_MS) return;
  refreshedAtMs = Date.now();
  const name = timeZone.read()?.name ?? process.env.TZ;
  if (name) process.env.TZ = name;
  else delete process.env.TZ;
}
