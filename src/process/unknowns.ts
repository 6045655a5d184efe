import type { Log } from './log.js';
import type { Metrics } from './metrics.js';

/** Something that a service sent and the bot does not know or cannot read. It never holds the value. */
export interface Unknown {
  from: 'google' | 'slack';
  /** `new`: the bot does not know it. `unreadable`: it is not what the bot expects. `refused`: Slack did not take it. */
  kind: 'new' | 'unreadable' | 'refused';
  /** Such as `session.events[].toolCall`. */
  path: string;
  /** Its JSON type, or Slack's code. */
  type: string;
}

export type Seen = Unknown & { count: number };

/** Logs each unknown once, and counts every sight of it. */
export class Unknowns {
  readonly #seen = new Map<string, Seen>();

  constructor(
    private readonly log: Log,
    private readonly metrics?: Metrics,
  ) {}

  note({ from, kind, path, type }: Unknown): void {
    const key = JSON.stringify([from, kind, path, type]);
    const seen = this.#seen.get(key) ?? { from, kind, path, type, count: 0 };
    if (seen.count++ === 0) this.log.warn({ from, kind, path, type }, 'something unknown was met');
    this.#seen.set(key, seen);
    this.metrics?.unknowns.inc({ from, kind });
  }

  list(): Seen[] {
    return [...this.#seen.values()];
  }
}
