import type { Timing } from '../process/timing.js';
import { backoffMs, sleep } from '../process/wait.js';

/** A pause is at most this part of the time that the failures have lasted, so the return is noticed soon enough. */
const PAUSE_SHARE = 1 / 20;

/** One run of failed tries. A new process begins its own, so a restart only lengthens the patience. */
export class Outage {
  failures = 0;
  #since?: number;

  constructor(
    private readonly timing: Timing,
    private readonly longestMs = timing.outageMs,
  ) {}

  /** Counts a failure and waits for the next try. Resolves to false, at once, when it is time to give up. */
  async pause(signal: AbortSignal): Promise<boolean> {
    const { retryMs } = this.timing;
    const lastedMs = performance.now() - (this.#since ??= performance.now());
    if (lastedMs > this.longestMs) return false;
    // By default from ten seconds to five minutes: failed calls spend the budget too.
    const mostMs = Math.min(retryMs * 600, Math.max(retryMs * 20, lastedMs * PAUSE_SHARE));
    await sleep(backoffMs(this.failures++, retryMs, mostMs), signal);
    return true;
  }

  end(): void {
    this.failures = 0;
    this.#since = undefined;
  }
}
