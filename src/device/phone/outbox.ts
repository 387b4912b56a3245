import {HOUR_MS} from '../../core/time.ts';
import {backoffMs, type NtfyError} from './failure.ts';

/** Past this, the oldest call that is not urgent is dropped. */
const MAX_WAITING = 200;

interface Call {
  /** Gives undefined when there turns out to be nothing to do. */
  perform(): Promise<void> | undefined;
  /** An urgent call goes first, and waits until it is cancelled. Any other is given up after an hour. */
  urgent: boolean;
  addedAtMs: number;
  /** Hears how the first attempt went. */
  settle(error?: NtfyError): void;
}

export type Outbox = ReturnType<typeof createOutbox>;

/**
 * Makes calls to the server one at a time, repeats those that fail, and keeps to every wait that the server asks for.
 * `onResult` hears of each failure, and with undefined, of each success.
 */
export function createOutbox(onResult: (error?: NtfyError) => void) {
  const waiting = new Map<string, Call>();
  let pause: {error: NtfyError; heldUntilMs: number; timer?: NodeJS.Timeout} | undefined;
  let failures = 0;
  let running = false;
  let stopped = false;

  function dropStale(): void {
    for (const [name, {urgent, addedAtMs}] of waiting) {
      if (!urgent && (waiting.size > MAX_WAITING || Date.now() - addedAtMs > HOUR_MS)) cancel(name);
    }
  }

  function next(): [string, Call] | undefined {
    dropStale();
    const calls = [...waiting];
    return calls.find(([, {urgent}]) => urgent) ?? calls[0];
  }

  async function drain(): Promise<void> {
    running = true;
    for (let entry = next(); entry && !pause; entry = next()) {
      const [name, call] = entry;
      const performed = call.perform();
      if (!performed) {
        cancel(name);
        continue;
      }
      const error = await performed.then(
        () => undefined,
        (failure: NtfyError) => failure,
      );
      if (stopped) break;
      onResult(error);
      call.settle(error);
      if (error && !error.isFinal) pauseAfter(error);
      else if (waiting.get(name) === call) waiting.delete(name);
      failures = error ? failures + 1 : 0;
    }
    running = false;
  }

  function pauseAfter(error: NtfyError): void {
    const timer = error.holdMs === Infinity ? undefined : setTimeout(resume, backoffMs(failures, error));
    pause = {error, heldUntilMs: error.holdMs > 0 ? Date.now() + error.holdMs : 0, timer};
    for (const call of waiting.values()) call.settle(error);
  }

  function resume(): void {
    clearTimeout(pause?.timer);
    // The wait that the server asked for is over, so its refusal is no longer news.
    if (pause?.error.status === 429 && waiting.size === 0) onResult();
    pause = undefined;
    if (!running) void drain();
  }

  function cancel(name: string): void {
    waiting.get(name)?.settle();
    waiting.delete(name);
  }

  return {
    /** Replaces any waiting call of that name. Gives the error of the first attempt, if it failed. */
    add(name: string, urgent: boolean, perform: Call['perform']): Promise<NtfyError | undefined> {
      cancel(name);
      dropStale();
      return new Promise((settle) => {
        waiting.set(name, {perform, urgent, addedAtMs: Date.now(), settle});
        // Timers stand still during a suspend, so the clock also ends a hold.
        if (pause && Date.now() < pause.heldUntilMs) settle(pause.error);
        else resume();
      });
    },
    cancel,
    stop(): void {
      stopped = true;
      clearTimeout(pause?.timer);
      for (const name of waiting.keys()) cancel(name);
    },
  };
}
