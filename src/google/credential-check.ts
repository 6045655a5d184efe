import type { Log } from '../process/log.js';
import type { Metrics } from '../process/metrics.js';
import type { Timing } from '../process/timing.js';
import { backoffMs, Bell, sleep } from '../process/wait.js';
import type { Credentials } from './credentials.js';
import { GoogleError, hasStatus } from './error.js';

/** `unknown`: Google gave no answer, which says nothing about the credentials. */
export type Verdict = 'accepted' | 'dead' | 'unknown';

/** What any call shows. Google looks at a token before all else, so a refusal for another reason speaks for it. */
export async function verdictOf(call: Promise<unknown>): Promise<Verdict> {
  try {
    await call;
    return 'accepted';
  } catch (error) {
    if (hasStatus(error, 'CREDENTIALS', 'UNAUTHENTICATED')) return 'dead';
    return error instanceof GoogleError && error.outcome === 'refused' ? 'accepted' : 'unknown';
  }
}

/**
 * Knows whether Google takes the bot's own credentials. A failed call only raises a doubt, since it may have been one
 * person's or one token's. A check of its own decides, and goes on by itself: a bot that is not ready gets no requests.
 */
export class CredentialCheck {
  areDead = false;
  #isInDoubt = false;
  readonly #doubted = new Bell();

  constructor(
    private readonly timing: Timing,
    private readonly metrics: Metrics,
    private readonly log: Log,
  ) {}

  /** Brings the next check forward. */
  doubt(): void {
    this.#isInDoubt = true;
    this.#doubted.ring();
  }

  /** The same credentials, whose failures raise a doubt. */
  watch(credentials: Credentials): Credentials {
    const watched: Credentials = (project) =>
      credentials(project).catch((error: unknown) => {
        if (hasStatus(error, 'CREDENTIALS')) this.doubt();
        throw error;
      });
    watched.person = credentials.person;
    watched.refused = () => {
      credentials.refused?.();
      if (!credentials.person) this.doubt();
    };
    return watched;
  }

  /** Rejects once `signal` aborts. */
  async keepChecking(check: () => Promise<Verdict>, signal: AbortSignal): Promise<never> {
    const { retryMs, credentialsMs } = this.timing;
    for (let failures = 0; ;) {
      if (failures === 0 && !this.#isInDoubt) await this.#doubted.wait(signal, credentialsMs);
      this.#isInDoubt = false;
      const verdict = await check();
      signal.throwIfAborted();
      if (verdict !== 'unknown') this.#note(verdict === 'dead');
      failures = verdict === 'accepted' ? 0 : failures + 1;
      // Also after a success, so that a run of doubts is not a run of checks.
      await sleep(backoffMs(failures, retryMs * 2, credentialsMs / 10), signal);
    }
  }

  #note(areDead: boolean): void {
    if (areDead === this.areDead) return;
    this.areDead = areDead;
    this.metrics.deadCredentials.set(Number(areDead));
    if (areDead) this.log.error('the bot’s Google credentials do not work; `arc-slack doctor` says why');
    else this.log.info('the bot’s Google credentials work again');
  }
}
