import { createHash } from 'node:crypto';
import type { KnownBlock } from '@slack/types';
import type { ChatPostMessageResponse } from '@slack/web-api';
import { z } from 'zod';
import type { Method, Priority } from '../budget.js';
import { isAboutPlace, refusalOf, SlackError } from '../error.js';
import { readHistory, type PastMessage } from '../history.js';
import type { Message } from '../message.js';
import type { Place } from '../place.js';
import { DELETED, THREAD_GONE, type Posting, type Slot, type Surface } from './posting.js';
import { referenceOf } from './view.js';

/** How far our clock may be ahead of Slack's. */
const CLOCK_SLACK_MS = 10 * 60_000;

const REPLY_END = 'end';

const stampedMetadata = z.object({ event_payload: z.object({ stamp: z.string() }) });

export function hashOf(message: Message): string {
  return createHash('sha1')
    .update(JSON.stringify([message.text, message.blocks]))
    .digest('hex')
    .slice(0, 12);
}

function stampOf(message: PastMessage): string[] {
  const inBlock = message.blocks?.find((block) => block.block_id?.startsWith('arc:'))?.block_id;
  return (inBlock ?? stampedMetadata.safeParse(message.metadata).data?.event_payload.stamp ?? '').split(':');
}

function isOpenStream(message: PastMessage): boolean {
  return 'streaming_state' in message && !message.blocks?.length && !referenceIn(message);
}

/** The reference of the panel that a message of the bot's shows. */
export function referenceIn(message: PastMessage): string | undefined {
  return stampOf(message)[1];
}

/** The hash of what a message of the bot's shows. */
export function hashIn(message: PastMessage): string | undefined {
  return stampOf(message)[3];
}

export function endsReply(message: PastMessage): boolean {
  return stampOf(message)[4] === REPLY_END;
}

/** Single writes to a panel's messages, kept so that one whose answer was lost can be found again. */
export class Messages {
  constructor(
    private readonly surface: Surface,
    private readonly posting: Posting,
    /** Hears of each write that Slack has taken. */
    private readonly landed: (method: Method) => void,
  ) {}

  /** A stamp names the panel, the slot and the content. It is in a block id too, as Slack may drop metadata. */
  stamp(
    slot: Slot,
    hash: string,
    message: Pick<Message, 'blocks' | 'endsReply'>,
  ): { blocks: KnownBlock[]; metadata: object } {
    const { blocks } = message;
    const stamp = `arc:${referenceOf(this.posting.panel.id)}:${slot.key}:${hash}${message.endsReply ? `:${REPLY_END}` : ''}`;
    const carrier = blocks.findIndex((block) => block.type !== 'markdown');
    return {
      blocks: blocks.map((block, index) => (index === carrier ? { ...block, block_id: stamp } : block)),
      metadata: { event_type: 'arc_message', event_payload: { stamp } },
    };
  }

  async write(method: Method, args: object): Promise<ChatPostMessageResponse> {
    const { api, budget, place, signal } = this.surface;
    const isPost = method === 'chat.postMessage';
    const send = (): Promise<ChatPostMessageResponse> =>
      this.surface.fenced(this.posting.panel.id, () => api.send(method, { channel: place.channel, ...args }));
    try {
      const answer = await (isPost ? budget.spaced(place.channel, signal, send) : send());
      // Slack is reported to take a reply to a deleted message, and to put it in the channel instead.
      if (isPost && place.root && answer.ts && answer.message && !answer.message.thread_ts) {
        this.posting.leftovers.push(answer.ts);
        throw new SlackError(method, 'refused', THREAD_GONE);
      }
      this.landed(method);
      return answer;
    } catch (error) {
      if (error instanceof SlackError && error.outcome === 'unknown') this.posting.doubt = true;
      throw error;
    }
  }

  /** Makes a new message. The slot is stored first, so that a crash cannot lead to a second one. */
  async create(method: Method, argsFor: (slot: Slot) => object, known: Partial<Slot>): Promise<Slot> {
    const slot: Slot = { key: crypto.randomUUID().slice(0, 6), ...known };
    this.posting.slots.push(slot);
    if (slot.streaming) this.surface.streams.add(slot);
    await this.surface.save();
    try {
      slot.ts = (await this.write(method, { thread_ts: this.surface.place.root, ...argsFor(slot) })).ts;
    } catch (error) {
      if (error instanceof SlackError && error.outcome !== 'unknown') this.dropUnposted();
      throw error;
    }
    await this.surface.save();
    return slot;
  }

  async post(message: Message): Promise<void> {
    const hash = hashOf(message);
    const quiet = { unfurl_links: false, unfurl_media: false };
    const argsFor = (slot: Slot): object => {
      const { blocks, metadata } = this.stamp(slot, hash, message);
      return { text: message.text, metadata, ...quiet, ...(blocks.length > 0 && { blocks }) };
    };
    await this.create('chat.postMessage', argsFor, { hash, isNews: message.isNews });
  }

  async update(slot: Slot, message: Message): Promise<void> {
    const hash = hashOf(message);
    slot.hash = undefined;
    // Unlike a post, an edit would otherwise escape the links in its text.
    const content = { text: message.text, parse: 'none', ...this.stamp(slot, hash, message) };
    await this.write('chat.update', { ts: slot.ts, ...content });
    slot.hash = hash;
  }

  /** Gives up the slots from `index` on. Their messages are deleted later. */
  abandonFrom(index: number): void {
    const abandoned = this.posting.slots.splice(index).flatMap(({ ts }) => (ts && ts !== DELETED ? [ts] : []));
    this.posting.leftovers.push(...abandoned);
  }

  /** `status` is what the thread's session shows afterwards, if the message was a stream that had to be ended. */
  async deleteLeftover(ts: string, status: 'processing' | 'active'): Promise<void> {
    try {
      await this.write('chat.delete', { ts });
    } catch (error) {
      const refusal = refusalOf(error);
      if (!refusal || isAboutPlace(error)) throw error;
      if (refusal === 'cant_delete_message') await this.#deleteStream(ts, status);
    }
    this.posting.leftovers = this.posting.leftovers.filter((each) => each !== ts);
  }

  /** Reads what Slack really shows: adopts posts whose answer was lost, and finds doubles and overwritten edits. */
  async survey(priority: Priority): Promise<void> {
    const { posting } = this;
    if (posting.refusal === THREAD_GONE) return this.#findInChannel();
    const shown = await this.#read(this.surface.place, priority).catch(async (error: unknown) => {
      if (refusalOf(error) === THREAD_GONE) await this.#findInChannel();
      throw error;
    });
    for (const message of shown) {
      const [, reference, key, hash] = stampOf(message);
      const slot =
        posting.slots.find((each) => each.ts === message.ts) ??
        posting.slots.find((each) => !each.ts && each.key === key);
      if (slot) {
        slot.ts = message.ts;
        slot.hash = hash;
      } else if (reference === referenceOf(posting.panel.id)) {
        posting.leftovers.push(message.ts);
      }
    }
    this.dropUnposted();
    // An open stream is never adopted: it shows no stamp, so it may be an earlier reply's, far up in the thread.
    for (const message of shown)
      if (isOpenStream(message) && this.#isStray(message.ts)) posting.leftovers.push(message.ts);
  }

  /** Whether Slack answers a read of the thread. A refusal is an answer too. */
  isSlackWell(): Promise<boolean> {
    return this.#read(this.surface.place, 'urgent').then(
      () => true,
      (error: unknown) => !!refusalOf(error),
    );
  }

  /** The bot's messages since about when the panel was made, apart from those known to be left over. */
  async #read(place: Place, priority: Priority): Promise<PastMessage[]> {
    const { api, signal, botUserId } = this.surface;
    const oldest = ((this.posting.createdAt - CLOCK_SLACK_MS) / 1000).toFixed(6);
    const messages = await readHistory(api, place, { oldest }, { signal, priority });
    return messages.filter(({ user, ts }) => user === botUserId && !this.posting.leftovers.includes(ts));
  }

  /** With its thread gone, a post whose answer was lost may stand in the channel. */
  async #findInChannel(): Promise<void> {
    const { posting } = this;
    for (const message of await this.#read({ channel: this.surface.place.channel }, 'urgent'))
      if (stampOf(message)[1] === referenceOf(posting.panel.id)) posting.leftovers.push(message.ts);
  }

  /** A stream whose start was given up, but landed. One that is still starting could be any. */
  #isStray(ts: string): boolean {
    return [...this.posting.slots, ...this.surface.streams].every((slot) => slot.ts && slot.ts !== ts);
  }

  /** Forgets the posts that were begun and did not land. */
  dropUnposted(): void {
    const { posting, surface } = this;
    for (const slot of posting.slots) if (!slot.ts) surface.streams.delete(slot);
    posting.slots = posting.slots.filter((slot) => slot.ts);
  }

  /** A message that is still streaming cannot be deleted. */
  async #deleteStream(ts: string, status: 'processing' | 'active'): Promise<void> {
    const { api, place, signal } = this.surface;
    await api.attempt('chat.stopStream', { channel: place.channel, ts, session_status: status }, { signal });
    await api.attempt('chat.delete', { channel: place.channel, ts }, { signal });
  }
}
