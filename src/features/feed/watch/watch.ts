import { z } from 'zod';
import { WATCHES } from '../../../conversation/boards.js';
import { personOf } from '../../../google/accounts.js';
import { causeSchema, type Cause } from '../../../runtime/action.js';
import type { LaneRecord } from '../../../runtime/lane-record.js';
import { Lane } from '../../../runtime/lane.js';
import { putListing, type Listing } from '../../../runtime/records.js';
import { defineSpec } from '../../../runtime/spec.js';
import { noteHeard, readFreeze } from '../../../studio/freeze.js';
import { cannotPost } from '../../../ui/answers.js';
import { appTitle } from '../../../ui/app-label.js';
import { failureSchema } from '../../../ui/failure.js';
import { readerEntry, readerOf, troublesSchema, WATCHERS, type ReaderEntry } from '../mail.js';
import { itemSchema } from '../news.js';
import { watchPanel } from './panels.js';

export const watchRecord = z.object({
  /** Whoever set the watch. Absent while there is none. */
  setter: causeSchema.optional(),
  /** When the next digest is due, and when to try it again if it could not be read. */
  digest: z.object({ dueAt: z.number(), retryAt: z.number().optional() }).optional(),
  /** Items that are not shown yet. */
  waiting: z.array(itemSchema).default([]),
  /** The setter's own account cannot read the app, so items wait. */
  denied: z.object({ failure: failureSchema, retryAt: z.number() }).optional(),
  /** What the app's reader cannot read. */
  troubles: troublesSchema.default({}),
  /** The panels of items whose threads have yet to be set up. */
  unthreaded: z.array(z.string()).default([]),
  /** The app's reader may have forgotten this watch. */
  owesJoin: z.boolean().optional(),
  /** The setter has been told that the bot cannot post here. */
  isWarned: z.boolean().default(false),
});
type WatchRecord = z.output<typeof watchRecord> & LaneRecord;

const PANELS = defineSpec({ name: 'watch', uses: [], panel: watchPanel });

/** The lane of one channel's feed of one app. Its posts are panels, so each comes once whatever happens to a process. */
export class Watch extends Lane<WatchRecord> {
  readonly own = this.part(PANELS);

  titleFor({ principal }: Cause): string {
    return appTitle(this.labelOf(this.id, principal));
  }

  /** Puts the watch on the boards of its channel and its app, or renews it there. */
  async list(): Promise<void> {
    for (const listing of this.#listings) await this.persist(() => putListing(this.services.store, this.name, listing));
  }

  get #listings(): Listing[] {
    return [WATCHES.listing(this.place.channel, { app: this.id }), WATCHERS.listing(this.id, {})];
  }

  tellReader(entry: ReaderEntry): void {
    this.post(readerEntry, readerOf(this.services.mail, this.id), entry);
  }

  async end(user: string, outcome: string): Promise<void> {
    const { record, place, id: app } = this;
    for (const { board } of this.#listings)
      await this.persist(() => this.services.store.boards.remove(board, this.name));
    // The feed may have told the channel of a freeze, and will not be there to tell of its end.
    const freeze = await readFreeze(this, app);
    if (freeze) await noteHeard(this, freeze, place.channel);
    this.tellReader({ kind: 'leave', channel: place.channel });
    record.setter = record.digest = record.denied = undefined;
    record.waiting = [];
    record.troubles = {};
    for (const panel of this.own.panels('trouble')) this.own.update(panel, { isMoot: true });
    this.audit({ kind: 'watch', user, app, outcome });
  }

  /** Nobody in the channel can be told, so the setter is. */
  tellUnposted({ by }: Cause, lead: string, code: string): Promise<void> {
    const answer = cannotPost(lead, this.place.channel, code, 'Then type /arc watch there.');
    return this.services.chat.dm(by.id, answer, this.signal);
  }

  /** A watch rests on its setter's rights here, so it ends with them. It rejects if Slack cannot say. */
  async isStillAllowed(setter: Cause): Promise<boolean> {
    const { by, channel } = setter;
    const isAllowed = await this.services.policy.may(by.id, this.id, 'edit', { channel });
    if (this.record.setter !== setter) return false;
    if (isAllowed) return true;
    await this.end(by.id, 'not allowed');
    const title = this.titleFor(setter);
    const text = `This channel no longer follows ${title}: ${by.name}, who set that up, may no longer do so here. An editor can start again with /arc watch.`;
    const notice = { type: 'notice', id: this.newPanelId(), text };
    const { display } = this.panels;
    display.show(notice);
    this.spawn('warning', async () => {
      await display.written(notice);
      const code = display.refusal(notice);
      if (code) await this.tellUnposted(setter, `The feed of ${title} has ended.`, code);
    });
    return false;
  }
}

/** The name to give where the feed reads under a person's own Google account. */
export function accountOf({ by, principal }: Cause): string | undefined {
  return personOf(principal) && by.name;
}
