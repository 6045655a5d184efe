import { isDm } from '../../access/policy.js';
import type { Log } from '../../log.js';
import type { Store } from '../../store/store.js';
import { deskLane, recordKey, threadLane, type DeskEntry, type ThreadEntry } from '../../threads/entry.js';
import type { Identity } from '../identity.js';
import { contentOf } from './content.js';
import { mentionedIds } from './message-text.js';

/** Every other subtype is an edit, a preview, an app's post or a notice from Slack. */
const FROM_PEOPLE = new Set([undefined, 'file_share', 'thread_broadcast', 'me_message']);

export interface IncomingMessage {
  type: string;
  channel: string;
  ts: string;
  subtype?: string;
  user?: string;
  bot_id?: string;
  edited?: unknown;
  thread_ts?: string;
  text?: string;
  files?: unknown[];
  attachments?: unknown;
  blocks?: unknown;
}

/** Stores what Slack delivers. It calls no outside service, so that Slack is acknowledged in time. */
export class Intake {
  constructor(
    private readonly store: Store,
    private readonly identity: Identity,
    private readonly log: Log,
  ) {}

  async forThread(channel: string, root: string, id: string, entry: ThreadEntry): Promise<void> {
    await this.#add(threadLane(this.identity.team, channel, root), id, entry);
  }

  async forDesk(channel: string, id: string, entry: DeskEntry): Promise<void> {
    await this.#add(deskLane(this.identity.team, channel, id), id, entry);
  }

  /** A mention comes as two events with one `ts`, which is therefore the message's id. */
  async message(message: IncomingMessage, shared: boolean | undefined): Promise<void> {
    const { channel, ts, user, thread_ts: root = ts } = message;
    const { botUserId } = this.identity;
    const about = { channel, ts, type: message.type };
    if (!FROM_PEOPLE.has(message.subtype) || message.edited) return this.ignore('not a new message', about);
    if (!user || message.bot_id || user === botUserId || user === 'USLACKBOT')
      return this.ignore('sent by an app', about);
    const mentioned = message.type === 'app_mention' || mentionedIds(message.text ?? '').includes(botUserId);
    if (!mentioned && !isDm(channel) && (root === ts || !(await this.#knows(channel, root)))) {
      return this.ignore('not addressed to the bot', about);
    }
    return this.forThread(channel, root, ts, {
      kind: 'message',
      user,
      channel,
      shared,
      ts,
      mentioned,
      content: contentOf(message),
    });
  }

  /** At debug level, because this is most of what a channel says. */
  ignore(why: string, about: object): void {
    this.log.debug({ ...about, why }, 'event ignored');
  }

  /** The inbox is read first: an entry leaves it only after the record is written. */
  async #knows(channel: string, root: string): Promise<boolean> {
    const lane = threadLane(this.identity.team, channel, root);
    return (
      (await this.store.inbox.list(lane)).length > 0 || (await this.store.records.get(recordKey(lane))) !== undefined
    );
  }

  async #add(lane: string, id: string, entry: ThreadEntry | DeskEntry): Promise<void> {
    if (!(await this.store.inbox.add(lane, id, entry))) this.ignore('already received', { lane, id });
  }
}
