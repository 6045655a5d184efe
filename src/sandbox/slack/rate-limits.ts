import type { Workspace } from './workspace.js';

const WINDOW_MS = 60_000;
const CHANNEL_BURST = 5;

export class RateLimits {
  readonly #recent = new Map<string, number[]>();
  readonly #buckets = new Map<string, { tokens: number; at: number }>();

  constructor(private readonly workspace: Workspace) {}

  /** Counts a call and returns 0, or returns the seconds to wait. A refused call spends nothing. */
  take(method: string, perMinute: number | undefined, channel: string): number {
    const factor = this.workspace.settings.rateLimits;
    if (factor === false || perMinute === undefined) return 0;
    const now = this.workspace.now();
    const recent = this.#recent.get(method) ?? [];
    this.#recent.set(method, recent);
    while ((recent[0] ?? now) <= now - WINDOW_MS) recent.shift();
    if (recent.length >= perMinute * factor) return Math.ceil(((recent[0] ?? now) + WINDOW_MS - now) / 1000);

    if (method === 'chat.postMessage') {
      const burst = Math.max(1, CHANNEL_BURST * factor);
      const bucket = this.#buckets.get(channel) ?? { tokens: burst, at: now };
      const tokens = Math.min(burst, bucket.tokens + ((now - bucket.at) / 1000) * factor);
      if (tokens < 1) return Math.ceil((1 - tokens) / factor);
      this.#buckets.set(channel, { tokens: tokens - 1, at: now });
    }
    recent.push(now);
    return 0;
  }
}
