import { z } from 'zod';
import { Refused } from '../runtime/action.js';
import type { LaneContext } from '../runtime/context.js';
import type { LaneRecord } from '../runtime/lane-record.js';
import { Lane } from '../runtime/lane.js';
import type { Notice } from '../runtime/panels.js';
import { cannotPost, INVITE } from '../ui/answers.js';
import { threadLane } from './entries.js';
import type { TaskCommand } from './task.js';

/** The lane of one thing that has no thread yet: a command, the shortcut, a visit to App Home. */
export interface Desk extends LaneContext {
  readonly taskCommands: TaskCommand[];
  /** It has begun to post a thread's first message, perhaps before a crash. */
  readonly hasRoot: boolean;
  /** A command has no message of its own, so one is posted for its thread. Resolves to that message's `ts`. */
  postRoot(text: string, link?: Notice['link']): Promise<string>;
  /** Posts in the channel, once for each `key`. Throws `Unposted` where the bot cannot post. */
  announce(key: string, text: string, times?: number[]): Promise<string>;
  /** Gives an entry to a thread of this channel. Doing so twice counts once. */
  handOver<Entry>(root: string, schema: z.ZodType<Entry>, entry: NoInfer<Entry>): Promise<void>;
}

/** Slack would not take a desk's post. */
export class Unposted extends Refused {
  constructor(
    channel: string,
    readonly code: string,
  ) {
    const isOutside = code === 'not_in_channel' || code === 'channel_not_found';
    super(isOutside ? INVITE : cannotPost('Nothing was done.', channel, code));
  }
}

/** `rootId` is the panel of the message that a new thread hangs from. */
export const deskRecord = z.object({ rootId: z.string().optional(), hasPosted: z.boolean().default(false) });

export abstract class DeskLane extends Lane<z.output<typeof deskRecord> & LaneRecord> implements Desk {
  abstract readonly taskCommands: TaskCommand[];

  get hasRoot(): boolean {
    return !!this.record.rootId;
  }

  postRoot(text: string, link?: Notice['link']): Promise<string> {
    this.record.rootId ??= this.newPanelId();
    return this.#show({ type: 'notice', id: this.record.rootId, text, link });
  }

  announce(key: string, text: string, times?: number[]): Promise<string> {
    return this.#show({ type: 'notice', id: `${this.id}/${key}`, text, times });
  }

  async #show(fresh: Notice): Promise<string> {
    const { display } = this.panels;
    const panel = (await this.panels.find(fresh.id)) ?? fresh;
    this.record.hasPosted = true;
    display.mend();
    display.show(panel);
    const ts = await display.written(panel);
    if (ts) return ts;
    throw new Unposted(this.place.channel, display.refusal(panel) ?? 'not_in_channel');
  }

  handOver<Entry>(root: string, schema: z.ZodType<Entry>, entry: NoInfer<Entry>): Promise<void> {
    const { mail } = this.services;
    return this.persist(() => mail.send(schema, threadLane(mail, this.place.channel, root), this.name, entry));
  }
}
