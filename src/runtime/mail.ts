import type { z } from 'zod';
import type { Log } from '../process/log.js';
import type { Inbox } from '../store/store.js';
import { seal } from './stored.js';

/** What a lane's name says. A lane that belongs to no channel leaves that empty. */
export interface LaneAddress {
  kind: string;
  channel: string;
  id: string;
}

export function addressOf(lane: string): LaneAddress {
  const [kind = '', , channel = '', ...id] = lane.split(':');
  return { kind, channel, id: id.join(':') };
}

/** Puts entries into lanes' inboxes. */
export class Mail {
  constructor(
    private readonly inbox: Inbox,
    private readonly team: string,
    private readonly log: Log,
  ) {}

  lane({ kind, channel, id }: LaneAddress): string {
    return `${kind}:${this.team}:${channel}:${id}`;
  }

  /**
   * An `id` that the lane has had within a day counts once, and resolves to false. `schema` is that of the entries which some handler takes,
   * so an entry that nothing handles does not compile.
   */
  async sendOnce<Entry>(
    schema: z.ZodType<Entry>,
    lane: string,
    id: string,
    entry: NoInfer<Entry>,
    delayMs?: number,
  ): Promise<boolean> {
    const value = seal(schema.parse({ receivedAt: Date.now() + (delayMs ?? 0), ...entry }));
    const isNew = await this.inbox.add(lane, id, value, { delayMs });
    if (!isNew) this.ignore('already received', { lane, id });
    return isNew;
  }

  /** The same, for a sender that need not know whether it was the first. */
  async send<Entry>(
    schema: z.ZodType<Entry>,
    lane: string,
    id: string,
    entry: NoInfer<Entry>,
    delayMs?: number,
  ): Promise<void> {
    await this.sendOnce(schema, lane, id, entry, delayMs);
  }

  async hasEntries(lane: string): Promise<boolean> {
    return (await this.inbox.list(lane)).length > 0;
  }

  /** At debug level, because this is most of what a channel says. */
  ignore(why: string, about: object): void {
    this.log.debug({ ...about, why }, 'event ignored');
  }
}
