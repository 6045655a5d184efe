import { HOUR_MS } from '../process/timing.js';
import { SlackError } from './error.js';

/** Longer than the pauses between looks at a thread that is shut, so that each look costs one call. */
const REMEMBERED_MS = 2 * HOUR_MS;

/** Two stray answers on either side of an outage are no rule, however far apart. */
const FEWEST_ANSWERS = 4;

const TARGETS = ['channel', 'channel_id', 'thread_ts', 'ts', 'user', 'usergroup', 'file', 'filename'];

function keyOf(method: string, args: Record<string, unknown>): string {
  return JSON.stringify([method, ...TARGETS.map((name) => args[name])]);
}

/**
 * A code that no table lists may be a new kind of outage, or a new rule. It counts as the first for a few minutes, and
 * as a refusal once the same call has had no other answer for that long, while Slack takes another call.
 */
export class UnlistedCodes {
  readonly #runs = new Map<string, { code: string; since: number; count: number; expiry: NodeJS.Timeout }>();

  constructor(
    private readonly patienceMs: number,
    private readonly isSlackWell: () => Promise<boolean>,
  ) {}

  /** The error as its caller is to take it. */
  async judge(error: SlackError, args: object): Promise<SlackError> {
    if (!error.isUnfamiliar) {
      if (error.outcome !== 'limited') this.forget(error.method, args);
      return error;
    }
    const { method, code } = error;
    const key = keyOf(method, { ...args });
    const earlier = this.#runs.get(key);
    clearTimeout(earlier?.expiry);
    const run = earlier?.code === code ? earlier : { since: performance.now(), count: 0 };
    const [since, count] = [run.since, run.count + 1];
    this.#runs.set(key, {
      code,
      since,
      count,
      expiry: setTimeout(() => this.#runs.delete(key), REMEMBERED_MS).unref(),
    });
    const lasts = count >= FEWEST_ANSWERS && performance.now() - since > this.patienceMs && (await this.isSlackWell());
    return lasts ? new SlackError(method, 'refused', code) : error;
  }

  /** The call has had another answer. */
  forget(method: string, args: object): void {
    if (this.#runs.size === 0) return;
    const key = keyOf(method, { ...args });
    clearTimeout(this.#runs.get(key)?.expiry);
    this.#runs.delete(key);
  }
}
