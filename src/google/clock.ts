/** A `Date` header is cut off at the second. */
const HEADER_STEP_MS = 1_000;

/** Google's clock, as the `Date` headers of its answers show it. Until the first answer it is taken to be ours. */
export class GoogleClock {
  /** The offset lies between these. Each answer narrows them. */
  #least = -Infinity;
  #most = Infinity;

  /** `sentAt` and `answeredAt` are by our clock. */
  observe(dateHeader: string, sentAt: number, answeredAt: number): void {
    const stamp = Date.parse(dateHeader);
    if (Number.isNaN(stamp) || answeredAt < sentAt) return;
    const [least, most] = [stamp - answeredAt, stamp + HEADER_STEP_MS - sentAt];
    const hasJumped = least > this.#most || most < this.#least;
    this.#least = hasJumped ? least : Math.max(least, this.#least);
    this.#most = hasJumped ? most : Math.min(most, this.#most);
  }

  get isMeasured(): boolean {
    return Number.isFinite(this.#least);
  }

  /** Google's clock less ours. It is 0 for as long as the two may agree. */
  get offsetMs(): number {
    return this.#least <= 0 && this.#most >= 0 ? 0 : Math.round((this.#least + this.#most) / 2);
  }

  /** How far `offsetMs` may be out. Infinite until it has been measured. */
  get errorMs(): number {
    return Math.max(this.#most - this.offsetMs, this.offsetMs - this.#least);
  }

  now(): number {
    return Date.now() + this.offsetMs;
  }

  /** For the moment before a call: its answer may be the first that shows the offset, so read this afterwards. */
  mark(): () => number {
    const ours = Date.now();
    return () => ours + this.offsetMs;
  }
}
