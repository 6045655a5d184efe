import type { Log } from './log.js';
import type { Metrics } from './metrics.js';
import { Bell } from './wait.js';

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

/** For each service and kind, so that a flood of new fields cannot hide one that is unreadable. */
const MOST_KEPT = 100;
const MOST_CHARS = 200;
/** Stands for all that came after those. */
const OTHERS = { path: '(others)', type: 'any' };

const WORDS: Record<Unknown['kind'], string> = {
  new: 'sent something that the bot does not know',
  unreadable: 'sent something that the bot cannot read',
  refused: 'refused something that the bot sent',
};

/** Logs each unknown once, and counts every sight of it. */
export class Unknowns {
  /** Rings at every sight. */
  readonly met = new Bell();
  sights = 0;
  readonly #seen = new Map<string, Seen>();
  readonly #kept = new Map<string, number>();

  constructor(
    private readonly log: Log,
    private readonly metrics?: Metrics,
  ) {}

  note({ from, kind, path, type }: Unknown): void {
    let unknown = { from, kind, path: path.slice(0, MOST_CHARS), type: type.slice(0, MOST_CHARS) };
    if (!this.#seen.has(keyOf(unknown))) {
      const kept = this.#kept.get(from + kind) ?? 0;
      if (kept < MOST_KEPT) this.#kept.set(from + kind, kept + 1);
      else unknown = { from, kind, ...OTHERS };
    }
    const seen = this.#seen.get(keyOf(unknown)) ?? { ...unknown, count: 0 };
    this.#seen.set(keyOf(unknown), seen);
    if (seen.count++ === 0) this.log.warn(unknown, `${from === 'google' ? 'Google' : 'Slack'} ${WORDS[kind]}`);
    this.metrics?.unknowns.inc({ from, kind });
    this.sights++;
    this.met.ring();
  }

  list(): Seen[] {
    return [...this.#seen.values()].map((seen) => ({ ...seen }));
  }
}

export function keyOf({ from, kind, path, type }: Unknown): string {
  return `${from} ${kind} ${path} ${type}`;
}
