import { z } from 'zod';
import { personOf, principalSchema, type Principal } from '../../../google/accounts.js';
import { GoogleError, SignInNeeded } from '../../../google/error.js';
import type { Chore } from '../../../runtime/context.js';
import type { LaneRecord } from '../../../runtime/lane-record.js';
import { Lane } from '../../../runtime/lane.js';
import { reach, type App } from '../../../studio/app.js';
import { failureOf, failureSchema, OwnFailure, type Failure } from '../../../ui/failure.js';
import { watchEntry, watchOf, type Source, type Troubles, type WatchEntry } from '../mail.js';
import { itemSchema, type Item } from '../news.js';

const source = z.object({
  dueAt: z.number().default(0),
  /** Reads that failed one after another, and the last one's reason. */
  failures: z.number().default(0),
  failure: failureSchema.optional(),
  /** When a read last left nothing unread. */
  caughtUpAt: z.number().optional(),
});

export const readerRecord = z.object({
  /** `knows` names the troubles that the channel has been told of. */
  watchers: z.array(z.object({ channel: z.string(), principal: principalSchema, knows: z.string() })).default([]),
  /** When the first of them began. Nothing from before is news. */
  since: z.number().default(0),
  /** Picks whose credential reads. It moves on when one is refused. */
  turn: z.number().default(0),
  changes: source
    .extend({
      /** Every entry up to `floor` is dealt with, and so are those in `told`. */
      floor: z.number().default(0),
      told: z.array(z.number()).default([]),
      /** The ledger's newest entry at the last report. */
      reached: z.number().default(0),
      toldUndos: z.array(z.string()).default([]),
      /** The ledger's owner has been asked to look, and its last look before that was at `after`. */
      asked: z.object({ after: z.number().optional() }).optional(),
      /** When to read the ledger next. */
      collectAt: z.number().optional(),
      /** The latest item of changes, which a burst may lengthen, and any with a line that is still a guess. */
      open: z.array(itemSchema).default([]),
    })
    .prefault({}),
  /** Every run that began up to `after` is dealt with, and so are those in `told`. Names were last read at the run `named`. */
  runs: source
    .extend({ after: z.number().optional(), told: z.array(z.string()).default([]), named: z.string().optional() })
    .prefault({}),
});
type ReaderRecord = z.output<typeof readerRecord> & LaneRecord;

/** The lane that finds one app's news, at the same cost however many channels watch it. */
export class FeedReader extends Lane<ReaderRecord> {
  get #principals(): Principal[] {
    const all = [...new Set(this.record.watchers.map(({ principal }) => principal))];
    const first = this.record.turn % all.length;
    return [...all.slice(first), ...all.slice(0, first)];
  }

  /** Tells each channel what cannot be read, once. */
  troubleChores(): Chore[] {
    const { watchers } = this.record;
    const troubles = this.#troubles();
    const knows = Object.keys(troubles).join();
    const unaware = watchers.filter((watcher) => watcher.knows !== knows);
    const warn = (): void => {
      for (const watcher of unaware) {
        this.#tell(watcher.channel, { kind: 'troubles', troubles });
        watcher.knows = knows;
      }
    };
    return unaware.length > 0 ? [{ key: 'troubles', run: warn }] : [];
  }

  /** The app under the credential of somebody who set a watch. If none of them is signed in, the chore is parked. */
  async app(): Promise<App> {
    const { google, settings } = this.services;
    if (!settings.apps.includes(this.id)) throw new OwnFailure('APP_REMOVED');
    const absent: string[] = [];
    for (const principal of this.#principals) {
      const user = personOf(principal);
      const standing = user && (await this.persist(async () => google.grants?.standing(user)));
      if (!user || !standing || standing.state === 'active') return reach(this, this.id, principal, 'background');
      absent.push(user);
    }
    const [first, ...others] = absent;
    if (!first) throw new OwnFailure('APP_REMOVED');
    await Promise.all(others.map((user) => this.park(user)));
    throw new SignInNeeded(first);
  }

  /** Has every watching channel told, once what led to it is stored. */
  publish(item: Item, toldIn: string[] = []): void {
    for (const { channel } of this.record.watchers)
      if (!toldIn.includes(channel)) this.#tell(channel, { kind: 'item', item });
  }

  /** Notes how a read went. */
  noteRead(name: Source, failure?: Failure): void {
    const { record } = this;
    // While the changelog fails too, that is the one thing to say.
    if (failure && name === 'runs' && record.changes.failures > 0) return;
    record[name].failures = failure ? record[name].failures + 1 : 0;
    record[name].failure = failure;
    if (failure && name === 'changes') record.turn++;
  }

  /** Notes a failed read. One that waits for a sign-in goes on up, to be parked. */
  noteFailure(name: Source, error: unknown): void {
    this.signal.throwIfAborted();
    this.noteRead(name, failureOf(error));
    if (error instanceof SignInNeeded) throw error;
    if (!(error instanceof GoogleError || error instanceof OwnFailure)) this.log.error({ err: error }, 'a feed failed');
    else if (this.record[name].failures === 1) this.log.warn({ err: error, reads: name }, 'a feed cannot read');
  }

  /** One failed read is no news, and neither is one credential's refusal while another is untried. */
  #troubles(): Troubles {
    const { changes, runs } = this.record;
    const isSignedOut = changes.failure?.source === 'google' && changes.failure.fault.status === 'SIGN_IN';
    if (isSignedOut || changes.failures > this.#principals.length) return { changes: changes.failure };
    return runs.failures > 2 ? { runs: runs.failure } : {};
  }

  #tell(channel: string, entry: WatchEntry): void {
    this.post(watchEntry, watchOf(this.services.mail, channel, this.id), entry);
  }
}
