import * as z from 'zod/mini';
import {SECOND_MS} from '../core/time.ts';
import {processRef, processRefSchema} from '../system/process/process.ts';
import {directReader, type Reader} from '../store/reader.ts';
import {defineRecords} from '../store/records.ts';

/** How long one claim on this machine's alerts holds. */
const LEASE_MS = 30 * SECOND_MS;

/** By the pid of a `bellboard stream`: the desk at its other end delivers this machine's alerts until then. */
const leases = defineRecords('live/leases', z.object({stream: processRefSchema, untilMs: z.number()}));

/** True while a desk on another machine delivers this machine's alerts. */
export function areAlertsDelegated(reader: Reader = directReader): boolean {
  const nowMs = Date.now();
  const held = [...leases.readAll(reader).values()].filter(
    // An expiry too far ahead means that the clock was set back.
    ({stream, untilMs}) =>
      untilMs > nowMs && untilMs <= nowMs + LEASE_MS && reader.liveness(stream) !== 'dead',
  );
  for (const {untilMs} of held) reader.wakeAt(untilMs);
  return held.length > 0;
}

/** Claims this machine's alerts for a while, for the desk that this process streams to. */
export function delegateAlerts(): void {
  leases.write(String(process.pid), {stream: processRef(), untilMs: Date.now() + LEASE_MS});
}

/** Gives the alerts back at once, and clears away the lapsed leases of streams that were killed. */
export function endDelegation(): void {
  for (const [pid, {untilMs}] of leases.readAll()) {
    if (pid === String(process.pid) || untilMs < Date.now()) leases.remove(pid);
  }
}
