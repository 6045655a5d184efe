import type { Incoming } from './events/intake.js';
import { isDm } from './place.js';

export interface Move {
  from: string;
  to: string;
}

interface Source {
  read(): Promise<Move[]>;
  /** Hears of the moves that this process did not know. */
  learnt(moves: Move[]): void;
  /** Whether a channel that has moved is now read by people whom the settings did not mean. */
  isExposed(channel: string): Promise<boolean>;
}

/** How long after another replica this one may learn of a move, in a channel that it has heard from before. */
const FRESH_MS = 10_000;
const IN_TEXT = /(?<=<#|\/archives\/)[CG][A-Z\d]+/g;

function lastOf(steps: Map<string, string>, id: string): string {
  const seen = new Set<string>();
  for (let at = id; ; at = steps.get(at) ?? at) {
    if (seen.has(at)) return at;
    seen.add(at);
  }
}

/**
 * Slack may give a private channel a new id, as when it is shared. The bot goes on knowing it by its first one: events
 * are translated as they arrive, and calls as they leave. So nothing that is stored or running has to move.
 */
export class ChannelIds {
  readonly #later = new Map<string, string>();
  readonly #earlier = new Map<string, string>();
  readonly #heardFrom = new Set<string>();
  #readAt = -Infinity;
  #reading?: Promise<unknown>;

  constructor(private readonly source?: Source) {}

  first(id: string): string {
    return lastOf(this.#earlier, id);
  }

  /** What Slack calls it now. */
  current(id: string): string {
    return lastOf(this.#later, id);
  }

  async refresh(): Promise<void> {
    this.#readAt = performance.now();
    const moves = ((await this.source?.read()) ?? []).filter(({ from, to }) => this.#later.get(from) !== to);
    for (const { from, to } of moves) {
      this.#later.set(from, to);
      this.#earlier.set(to, from);
    }
    if (moves.length > 0) this.source?.learnt(moves);
  }

  async isExposed(channel: string): Promise<boolean> {
    return this.current(channel) !== channel && !!(await this.source?.isExposed(channel));
  }

  /** The event, with its channel's first id. */
  async incoming(event: Incoming): Promise<Incoming> {
    if (event.kind === 'newChannelId') return event;
    const { channel } = event.kind === 'message' ? event.message : event;
    const isStale = !this.#heardFrom.has(channel) || performance.now() - this.#readAt > FRESH_MS;
    if (channel && !isDm(channel) && isStale) {
      this.#heardFrom.add(channel);
      // A store that is down fails the event itself.
      this.#reading = Promise.all([this.#reading, this.refresh().catch(() => undefined)]).then(() => undefined);
    }
    // Every event waits, so that none overtakes another.
    await this.#reading;
    const first = this.first(channel);
    if (first === channel) return event;
    return event.kind === 'message'
      ? { ...event, message: { ...event.message, channel: first } }
      : { ...event, channel: first };
  }

  /** A call's arguments with the current ids, also where its text mentions a channel or links to a message. */
  outgoing(args: object): object {
    if (this.#later.size === 0) return args;
    const text = JSON.stringify(args).replace(IN_TEXT, (id) => this.current(id));
    const sent = JSON.parse(text) as { channel?: string; channel_id?: string };
    for (const name of ['channel', 'channel_id'] as const) if (sent[name]) sent[name] = this.current(sent[name]);
    return sent;
  }
}
