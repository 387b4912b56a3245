/** Runs one probe at a time, and none that nobody wants. */
export class Prober {
  readonly #probe: () => Promise<void>;
  #intervalMs = Infinity;
  #lastMs = -Infinity;
  #isRunning = false;
  #isOutdated = false;
  #timer: NodeJS.Timeout | undefined;

  /** `probe` must not reject, and says through `want` whether another is to follow. */
  constructor(probe: () => Promise<void>) {
    this.#probe = probe;
  }

  /** Asks for the next probe this long after the last one began. Infinity asks for none. */
  want(intervalMs: number): void {
    this.#intervalMs = intervalMs;
    clearTimeout(this.#timer);
    if (this.#isRunning || intervalMs === Infinity) return;
    const delayMs = this.#isOutdated ? 0 : this.#lastMs + intervalMs - performance.now();
    if (delayMs <= 0) void this.#run();
    else this.#timer = setTimeout(() => void this.#run(), delayMs);
  }

  /** Tells that the user has moved, so that a probe which is wanted at all is wanted now. */
  outdate(): void {
    this.#isOutdated = true;
  }

  async #run(): Promise<void> {
    this.#isRunning = true;
    this.#isOutdated = false;
    this.#intervalMs = Infinity;
    this.#lastMs = performance.now();
    await this.#probe();
    this.#isRunning = false;
    // A slow probe is followed by a rest, lest probing fill all the time.
    this.#lastMs = (this.#lastMs + performance.now()) / 2;
    this.want(this.#intervalMs);
  }
}
