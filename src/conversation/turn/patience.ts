import { GoogleError, hasStatus } from '../../google/error.js';
import { backoffMs, sleep } from '../../process/wait.js';
import type { RunningTurn } from './running-turn.js';

/** In units of `retryMs`: four minutes before Arc has the request, and an hour once it is at work. */
const BEFORE_ACCEPTED = 480;
const ONCE_ACCEPTED = 7_200;

/** Whether Google is likely to answer again soon. A credential that fails for no named reason is usually being renewed. */
export function isOutage(error: unknown): error is GoogleError {
  return error instanceof GoogleError && (error.passing || (hasStatus(error, 'UNAUTHENTICATED') && !error.advice));
}

/** One run of failed calls to Google in a turn. The reply says that it waits. */
export class Patience {
  #failures = 0;
  #since?: number;

  constructor(private readonly turn: RunningTurn) {}

  /** Waits for the next try, as long as Google asks. Resolves to false, at once, when it is time to give up. */
  async outlast(error: GoogleError, signal = this.turn.signal): Promise<boolean> {
    const { turn } = this;
    const { retryMs } = turn.thread.services.timing;
    const lastedMs = performance.now() - (this.#since ??= performance.now());
    const isQuota = hasStatus(error, 'RESOURCE_EXHAUSTED');
    const askedMs = error.retryAfterMs ?? 0;
    const longestMs = retryMs * (turn.delivery === 'accepted' ? ONCE_ACCEPTED : BEFORE_ACCEPTED);
    if (lastedMs > longestMs) return false;
    if (isQuota) turn.waitFor("Paused: Google's quota is used up for the moment, so this thread waits");
    else turn.waitFor('Google is not answering; the bot keeps trying');
    await sleep(Math.max(askedMs, backoffMs(this.#failures++, retryMs, retryMs * 20)), signal);
    return true;
  }

  end(): void {
    if (this.#failures > 0) this.turn.waitFor(undefined);
    this.#failures = 0;
    this.#since = undefined;
  }
}
