// An error that escapes from a plugin can end the agent, so all of a plugin's code runs through `guard`.
import fs from 'node:fs';
import {bestEffort} from '../../../core/errors.ts';
import {launcherFile} from '../../../store/launcher.ts';
import {logFault} from '../../../store/log.ts';

/** After `uninstall`, or once bellboard was deleted, a plugin that is still loaded must write and deliver nothing. */
export function isBellboardInstalled(): boolean {
  return fs.existsSync(launcherFile());
}

export function logPluginFault(error: unknown): void {
  bestEffort(() => isBellboardInstalled() && logFault('plugin', error));
}

/** Wraps a callback for the agent or a timer. The wrapper returns nothing, and logs what `work` throws or rejects with. */
export function guard<Args extends unknown[]>(work: (...args: Args) => unknown): (...args: Args) => void {
  return (...args) => {
    try {
      Promise.resolve(work(...args)).catch(logPluginFault);
    } catch (error) {
      logPluginFault(error);
    }
  };
}
