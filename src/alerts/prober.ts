/** A jump takes several steps, and between them the user seems to be looking at nothing. */
const MOVE_MS = 300;

/** Schedules the presence probes: one at a time, and only when asked for. */
export class Prober {
  readonly #probe: () => Promise<void>;
  readonly #minPauseMs: () => number;
  #intervalMs = Infinity;
  #lastMs = -Infinity;
  #isRunning = false;
  #movedMs = Infinity;
  #timer: NodeJS.Timeout | undefined;

  /**
   * `probe` must not reject. It calls `schedule` if another probe should follow. Repeated probes are at least
   * `minPauseMs` apart, but a probe that is wanted at once is not delayed.
   */
  constructor(probe: () => Promise<void>, minPauseMs = () => 0) {
    this.#probe = probe;
    this.#minPauseMs = minPauseMs;
  }

  /** Asks for the next probe this long after the last one began. Infinity asks for none. */
  schedule(intervalMs: number): void {
    this.#intervalMs = intervalMs;
    clearTimeout(this.#timer);
    if (this.#isRunning || intervalMs === Infinity) return;
    const pauseMs = intervalMs > 0 ? Math.max(intervalMs, this.#minPauseMs()) : 0;
    const delayMs = Math.min(this.#lastMs + pauseMs, this.#movedMs + MOVE_MS) - performance.now();
    if (delayMs <= 0) void this.#run();
    else this.#timer = setTimeout(() => void this.#run(), delayMs);
  }

  /** Brings the next probe forward, if one is scheduled at all. */
  noteUserMoved(): void {
    this.#movedMs = Math.min(this.#movedMs, performance.now());
  }

  async #run(): Promise<void> {
    this.#isRunning = true;
    this.#movedMs = Infinity;
    this.#intervalMs = Infinity;
    this.#lastMs = performance.now();
    await this.#probe();
    this.#isRunning = false;
    this.schedule(this.#intervalMs);
  }
}
