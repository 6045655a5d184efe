import { z } from 'zod';
import { WATCH_LIFE_MS } from '../../conversation/boards.js';
import { principalSchema } from '../../google/accounts.js';
import { causeSchema } from '../../runtime/action.js';
import type { Mail } from '../../runtime/mail.js';
import { BoardKind } from '../../runtime/records.js';
import { failureSchema } from '../../ui/failure.js';
import { itemSchema, lineSchema } from './news.js';

// A feed is three kinds of lane, and this is what they say to each other. An app's *reader* finds the news, once for all
// channels. A *watch* posts it in one channel. Under an item, a *diffs* lane posts its diffs.

export const READER_KIND = 'feed';
export const WATCH_KIND = 'watch';
export const DIFFS_KIND = 'feed-diffs';

/** By app: its watches, so that a reader whose record is damaged can find them again. */
export const WATCHERS = new BoardKind('watchers', z.object({}), WATCH_LIFE_MS, { reads: () => ({}), news: false });

export function readerOf(mail: Mail, app: string): string {
  return mail.lane({ kind: READER_KIND, channel: '', id: app });
}

export function watchOf(mail: Mail, channel: string, app: string): string {
  return mail.lane({ kind: WATCH_KIND, channel, id: app });
}

export const readerEntry = z.discriminatedUnion('kind', [
  /** `mark` is the changelog's newest entry when the watch was set. */
  z.object({
    kind: z.literal('join'),
    channel: z.string(),
    principal: principalSchema,
    mark: z.number(),
    at: z.number(),
  }),
  z.object({ kind: z.literal('leave'), channel: z.string() }),
  /** News from another feature. The channels `toldIn` have heard it already. */
  z.object({ kind: z.literal('pass-on'), item: itemSchema, toldIn: z.array(z.string()) }),
]);
export type ReaderEntry = z.output<typeof readerEntry>;

/** Why each of the two things that a feed reads cannot be read. */
export const troublesSchema = z.object({ changes: failureSchema.optional(), runs: failureSchema.optional() });
export type Troubles = z.output<typeof troublesSchema>;
export type Source = keyof Troubles;

/** The router has checked whoever sends `watch` or `unwatch`. */
export const watchEntry = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('watch'), cause: causeSchema, mark: z.number() }),
  z.object({ kind: z.literal('unwatch'), cause: causeSchema }),
  z.object({ kind: z.literal('item'), item: itemSchema }),
  /** The reader may have forgotten the watch. */
  z.object({ kind: z.literal('rejoin') }),
  z.object({ kind: z.literal('troubles'), troubles: troublesSchema }),
]);
export type WatchEntry = z.output<typeof watchEntry>;

export const diffsSchema = z.object({
  /** `diff` is absent where there was no room for it, or it has expired. */
  changes: z.array(lineSchema.extend({ diff: z.string().optional() })),
  isCut: z.boolean(),
});
export const diffsEntry = diffsSchema.extend({ kind: z.literal('diffs') });
