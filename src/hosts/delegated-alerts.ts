import * as z from 'zod/mini';
import {SECOND_MS} from '../core/time.ts';
import {processRef, processRefSchema} from '../system/process/index.ts';
import {directReader, type Reader} from '../store/reader.ts';
import {defineRecords} from '../store/records.ts';

/** How long one `claim` message delegates this machine's alerts. */
const DELEGATION_MS = 30 * SECOND_MS;

/**
 * By the pid of a `bellboard stream`: that stream's client delivers this machine's alerts until `untilMs`. The folder
 * keeps its stored name, `leases`.
 */
const delegations = defineRecords('live/leases', z.object({stream: processRefSchema, untilMs: z.number()}));

/** True while a client on another machine delivers this machine's alerts. */
export function areAlertsDelegated(reader: Reader = directReader): boolean {
  const nowMs = Date.now();
  const active = [...delegations.readAll(reader).values()].filter(
    // An expiry too far ahead means that the clock was set back.
    ({stream, untilMs}) =>
      untilMs > nowMs && untilMs <= nowMs + DELEGATION_MS && reader.liveness(stream) !== 'dead',
  );
  for (const {untilMs} of active) reader.wakeAt(untilMs);
  return active.length > 0;
}

/** Delegates this machine's alerts to the client that this process streams to, or renews that delegation. */
export function delegateAlerts(): void {
  delegations.write(String(process.pid), {stream: processRef(), untilMs: Date.now() + DELEGATION_MS});
}

/** Takes the alerts back at once, and removes the expired delegations of streams that were killed. */
export function endDelegation(): void {
  for (const [pid, {untilMs}] of delegations.readAll()) {
    if (pid === String(process.pid) || untilMs < Date.now()) delegations.remove(pid);
  }
}
