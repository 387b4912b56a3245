import * as z from 'zod/mini';
import {DAY_MS} from '../../core/time.ts';
import {defineRecords} from '../../store/records.ts';
import {type Backend, handleSchema, type NotificationHandle} from './backend.ts';
import {dbusBanner} from './backends/freedesktop.ts';
import {terminalNotifier} from './backends/macos.ts';
import {toast} from './backends/toast.ts';

/** The backends of every desktop, since the process that withdraws a banner may have none, as over SSH. */
const WITHDRAWING_BACKENDS = [dbusBanner, terminalNotifier, toast];

// In the stored record, `way` is the name of the backend, and `receipt` is the handle.
const bannerSchema = z.object({way: z.string(), atMs: z.number(), receipt: handleSchema});

/** The banners that may be showing, by alert key. They are on disk so that another process can withdraw them. */
const banners = defineRecords('banners', bannerSchema);

/** The handle that this backend last gave for that key. */
export function readHandle(key: string, backend: Backend): NotificationHandle | undefined {
  const shown = banners.read(key);
  return shown?.way === backend.name ? shown.receipt : undefined;
}

export function saveHandle(key: string, backend: Backend, handle: NotificationHandle): void {
  banners.write(key, {way: backend.name, atMs: Date.now(), receipt: handle});
}

/** Takes down the banner with that key, if there is one. Rejects when it may still be showing. */
export async function withdrawBanner(key: string): Promise<void> {
  for (const backend of WITHDRAWING_BACKENDS) {
    const handle = readHandle(key, backend);
    if (handle) await backend.withdraw?.(handle);
  }
  banners.remove(key);
}

/** Takes down every banner that any sidecar showed. False when one may still be showing. */
export async function withdrawAllBanners(): Promise<boolean> {
  const results = await Promise.allSettled(banners.keys().map(withdrawBanner));
  return results.every(({status}) => status === 'fulfilled');
}

/** Takes down the banners that nobody withdrew for a week, so that their records do not pile up. */
export async function withdrawOldBanners(): Promise<void> {
  const old = [...banners.readAll()].filter(([, {atMs}]) => Date.now() - atMs > 7 * DAY_MS);
  await Promise.allSettled(old.map(([key]) => withdrawBanner(key)));
}
