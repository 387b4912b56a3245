import * as z from 'zod/mini';
import type {Settings} from '../../core/settings.ts';
import {directReader, type Reader} from '../../store/reader.ts';
import {defineRecord} from '../../store/records.ts';
import {processRefSchema} from '../../system/process/index.ts';

const statusSchema = z.object({
  /** The state of the connection. The stored field keeps its older name. */
  link: z.enum(['connected', 'no device', 'silent']),
  /** A sentence that names the port, and when something is wrong, the remedy. */
  text: z.string(),
});

export type BeaconStatus = z.infer<typeof statusSchema>;

const MARKERS = {connected: 'beacon', 'no device': 'beacon?', silent: 'beacon silent'};

/** What the sidecar last found. It is valid only while that process lives. */
export const beaconReports = defineRecord(
  'live/beacon',
  z.object({sidecar: processRefSchema, port: z.string(), status: statusSchema}),
);

/** The beacon's status under these settings, or undefined when no running sidecar has reported one. */
export function readBeaconStatus({beacon}: Settings, reader: Reader = directReader) {
  const report = beaconReports.read(reader);
  return report?.port === beacon.port && reader.liveness(report.sidecar) !== 'dead'
    ? report.status
    : undefined;
}

/** `beacon`, `beacon?` or `beacon silent`, for status lines; empty while the beacon is switched off. */
export function beaconMarker(settings: Settings, reader: Reader = directReader): string {
  return settings.beacon.enabled ? MARKERS[readBeaconStatus(settings, reader)?.link ?? 'no device'] : '';
}
