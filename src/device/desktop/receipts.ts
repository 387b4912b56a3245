import os from 'node:os';
import * as z from 'zod/mini';
import {DAY_MS} from '../../core/time.ts';
import {defineRecords} from '../../store/records.ts';
import {type Receipt, receiptSchema, type Way} from './way.ts';

/** By alert key. On disk, so that a new sidecar can replace or withdraw what the last one showed. */
const records = defineRecords(
  'banners',
  z.object({way: z.string(), atMs: z.number(), receipt: receiptSchema}),
);

/** The receipt that this way last gave for that key. Ids start again after a reboot, so an older one is void. */
export function receiptOf(key: string, way: Way): Receipt | undefined {
  const shown = records.read(key);
  const bootMs = Date.now() - os.uptime() * 1000;
  return shown?.way === way.name && shown.atMs > bootMs ? shown.receipt : undefined;
}

/** Keeps a receipt. */
export function keepReceipt(key: string, way: Way, receipt: Receipt): void {
  records.write(key, {way: way.name, atMs: Date.now(), receipt});
}

/** Takes back the banner with that key, if one of these ways showed it. */
export async function withdrawBanner(key: string, ways: Way[]): Promise<void> {
  for (const way of ways) {
    const receipt = receiptOf(key, way);
    if (receipt) await way.withdraw?.(receipt);
  }
  records.remove(key);
}

/** The keys of the banners that nobody withdrew for a week. Each holds a file, and perhaps a process. */
export function forgottenKeys(): string[] {
  return [...records.readAll()].filter(([, {atMs}]) => Date.now() - atMs > 7 * DAY_MS).map(([key]) => key);
}
