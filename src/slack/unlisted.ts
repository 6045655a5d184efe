import { HOUR_MS } from '../process/timing.js';
import { SlackError } from './error.js';

/** Longer than the pauses between looks at a thread that is shut, so that each look costs one call. */
const REMEMBERED_MS = 2 * HOUR_MS;

const TARGETS = ['channel', 'channel_id', 'thread_ts', 'ts', 'user', 'usergroup', 'file', 'filename'];

function keyOf(method: string, args: Record<string, unknown>): string {
  return JSON.stringify([method, ...TARGETS.map((name) => args[name])]);
}

/**
 * A code that no table lists may be a new kind of outage, or a new rule. It counts as the first for a few minutes, and
 * as a refusal once the same call has had no other answer for that long.
 */
export class UnlistedCodes {
  readonly #runs = new Map<string, { code: string; since: number; expiry: NodeJS.Timeout }>();

  constructor(private readonly patienceMs: number) {}

  /** The error as its caller is to take it. */
  judge(error: SlackError, args: object): SlackError {
    if (!error.isUnfamiliar) return error;
    const { method, code } = error;
    const key = keyOf(method, { ...args });
    const earlier = this.#runs.get(key);
    clearTimeout(earlier?.expiry);
    const since = earlier?.code === code ? earlier.since : performance.now();
    this.#runs.set(key, { code, since, expiry: setTimeout(() => this.#runs.delete(key), REMEMBERED_MS).unref() });
    return performance.now() - since > this.patienceMs ? new SlackError(method, 'refused', code) : error;
  }

  noteSuccess(method: string, args: object): void {
    if (this.#runs.size === 0) return;
    const key = keyOf(method, { ...args });
    clearTimeout(this.#runs.get(key)?.expiry);
    this.#runs.delete(key);
  }
}
