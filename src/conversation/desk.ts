import { z } from 'zod';
import { HOUR_MS } from '../process/timing.js';
import { Refused } from '../runtime/action.js';
import type { LaneContext } from '../runtime/context.js';
import type { LaneRecord } from '../runtime/lane-record.js';
import { Lane } from '../runtime/lane.js';
import type { Notice } from '../runtime/panels.js';
import { INVITE } from '../ui/answers.js';
import { channelApp } from './channel-app.js';
import { threadLane } from './entries.js';

/** The lane of one thing that has no thread yet: a command, the shortcut, a visit to App Home. */
export interface Desk extends LaneContext {
  /** It has begun to post a thread's first message, perhaps before a crash. */
  readonly hasRoot: boolean;
  /** A command has no message of its own, so one is posted for its thread. Resolves to that message's `ts`. */
  postRoot(text: string, link?: Notice['link']): Promise<string>;
  /** Gives an entry to a thread of this channel. Doing so twice counts once. */
  handOver<Entry>(root: string, schema: z.ZodType<Entry>, entry: NoInfer<Entry>): Promise<void>;
}

/** `rootId` is the panel of the message that a new thread hangs from. */
export const deskRecord = z.object({ rootId: z.string().optional() });

export class DeskLane extends Lane<z.output<typeof deskRecord> & LaneRecord> implements Desk {
  protected get lifeMs(): number {
    return this.hasRoot ? HOUR_MS : 0;
  }

  get hasRoot(): boolean {
    return !!this.record.rootId;
  }

  async appInUse(): Promise<{ app: string; of: 'channel' }> {
    return { app: await channelApp(this), of: 'channel' };
  }

  async postRoot(text: string, link?: Notice['link']): Promise<string> {
    const { display } = this.panels;
    const earlier = await this.persist(() => display.find(this.record.rootId ?? ''));
    const fresh: Notice = { type: 'notice', id: this.newPanelId(), text, link };
    const panel = earlier ?? fresh;
    this.record.rootId = panel.id;
    display.show(panel);
    const ts = await display.written(panel);
    if (!ts) throw new Refused(INVITE);
    return ts;
  }

  handOver<Entry>(root: string, schema: z.ZodType<Entry>, entry: NoInfer<Entry>): Promise<void> {
    const { mail } = this.services;
    return this.persist(() => mail.send(schema, threadLane(mail, this.place.channel, root), this.name, entry));
  }
}
