import { sleep } from '../process/wait.js';

interface Bucket {
  /** When the channel would take a whole burst again. */
  fullAt: number;
  onTheirWay: number;
}

/**
 * The last wait before a post leaves. The ledger gives posts their places a second apart, but a busy process or a slow
 * network delays some and not others, and Slack would then see too many together. So here a post counts from when its
 * answer came, which is the latest that Slack can have counted it.
 */
export class PostGate {
  readonly #buckets = new Map<string, Bucket>();

  constructor(
    private readonly gapMs: number,
    private readonly burst: number,
  ) {}

  async pass<T>(channel: string, signal: AbortSignal, post: () => Promise<T>): Promise<T> {
    for (let waitMs; (waitMs = this.#waitMs(channel)) > 0;) await sleep(waitMs, signal);
    const bucket = this.#buckets.get(channel) ?? { fullAt: 0, onTheirWay: 0 };
    this.#buckets.set(channel, bucket);
    bucket.onTheirWay++;
    try {
      return await post();
    } finally {
      bucket.onTheirWay--;
      const fullAt = (bucket.fullAt = Math.max(bucket.fullAt, performance.now()) + this.gapMs);
      const forget = (): void => {
        if (bucket.fullAt === fullAt && bucket.onTheirWay === 0) this.#buckets.delete(channel);
      };
      setTimeout(forget, fullAt - performance.now()).unref();
    }
  }

  #waitMs(channel: string): number {
    const { fullAt = 0, onTheirWay = 0 } = this.#buckets.get(channel) ?? {};
    return Math.max(0, fullAt - performance.now()) + (onTheirWay + 1 - this.burst) * this.gapMs;
  }
}
