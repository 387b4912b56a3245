// Removes the self-check's banners and colours, also when it is interrupted.
import {SECOND_MS} from '../../core/time.ts';
import {withDeadline} from '../../system/timing.ts';

/** A banner can wait minutes for a permission, and Ctrl-C must not. */
const SHOW_DEADLINE_MS = 4 * SECOND_MS;
const SIGNALS = {SIGHUP: 129, SIGINT: 130, SIGTERM: 143};

const removals = new Set<() => Promise<void>>();
let isExiting = false;

/** Calls `show`, then `use`, and then `remove`, whichever way `use` ends. */
export async function whileShown<T>(
  {show, remove}: {show: () => Promise<unknown>; remove: () => Promise<unknown>},
  use: () => Promise<T>,
): Promise<T> {
  // Nothing new may appear between the cleanup and the exit.
  if (isExiting) return new Promise(() => {});
  const showing = show();
  async function removeOnceShown(): Promise<void> {
    await withDeadline(showing, SHOW_DEADLINE_MS).catch(() => {});
    // What cannot be removed now has a record, by which the sidecar removes it later.
    await remove().catch(() => {});
  }
  removals.add(removeOnceShown);
  try {
    await showing;
    return await use();
  } finally {
    await removeOnceShown();
    removals.delete(removeOnceShown);
  }
}

export function cleanUpAndExit(exitCode = SIGNALS.SIGINT): void {
  if (isExiting) return;
  isExiting = true;
  void Promise.all([...removals].map((remove) => remove())).then(() => {
    console.error();
    process.exit(exitCode);
  });
}

export function cleanUpOnSignals(): void {
  for (const [signal, exitCode] of Object.entries(SIGNALS))
    process.on(signal, () => cleanUpAndExit(exitCode));
}
