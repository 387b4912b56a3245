import {pickTerminalEnv} from '../../core/place.ts';
import {boards} from '../../store/presence.ts';
import {ensureSidecar, recordDesktopEnv} from '../../store/sidecar.ts';
import {processRef} from '../../system/process.ts';

const RENEW_MS = 20_000;

/** Tells the sidecar that this board is open, and keeps the sidecar running. Gives the function that reports focus. */
export function attend(): (focused: boolean) => void {
  const key = String(process.pid);
  let isFocused = false;

  function renew(): void {
    bestEffort(() => {
      // The record is gone if the state folder was deleted.
      if (boards.read(key)?.focused === isFocused) return;
      boards.write(key, {process: processRef(), focused: isFocused, env: pickTerminalEnv(process.env)});
    });
    ensureSidecar();
  }

  bestEffort(recordDesktopEnv);
  renew();
  setInterval(renew, RENEW_MS).unref();
  process.on('exit', () => bestEffort(() => boards.remove(key)));
  return (focused) => {
    isFocused = focused;
    renew();
  };
}

function bestEffort(work: () => void): void {
  try {
    work();
  } catch {
    // On a full or read-only disk the board still shows what it can read.
  }
}
