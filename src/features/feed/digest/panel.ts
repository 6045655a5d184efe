import { z } from 'zod';
import { appLabelSchema } from '../../../ui/app-label.js';
import { chartSchema } from '../../../ui/chart.js';
import { failureSchema } from '../../../ui/failure.js';
import { lineSchema } from '../news.js';
import { digestCalls } from './calls.js';

/** Each part is read on its own, so that one missing permission costs one part. */
function orUnread<T extends z.ZodType>(part: T): z.ZodUnion<[typeof unread, T]> {
  return z.union([unread, part]);
}
const unread = z.object({ unread: failureSchema });
export type Unread = z.output<typeof unread>;

/** `via`: in Slack, outside it, by one of several, or before the bot kept a record. */
const maker = z.object({
  name: z.string(),
  via: z.enum(['slack', 'elsewhere', 'uncertain', 'unrecorded']),
  total: z.number(),
  titles: z.array(z.object({ title: z.string(), count: z.number(), isUndone: z.boolean().optional() })),
});
export type Maker = z.output<typeof maker>;

const changes = z.object({
  total: z.number(),
  /** How many of them an Undo has discarded. */
  undone: z.number().optional(),
  /** There were more than the bot reads. */
  isCut: z.boolean(),
  /** The busiest few, and how many there are. */
  makers: z.array(maker),
  makerCount: z.number(),
  /** Who confirmed each Undo. */
  undos: z.array(z.string()),
  /** The latest few, and how many there are. */
  unapproved: z.array(lineSchema.extend({ isUndone: z.boolean().optional() })),
  unapprovedCount: z.number(),
});
export type DigestChanges = z.output<typeof changes>;

const deployments = z.object({
  shown: z.array(
    z.object({ name: z.string(), serves: z.array(z.object({ version: z.string(), percent: z.number().optional() })) }),
  ),
  total: z.number(),
});
export type DigestDeployments = z.output<typeof deployments>;

const runs = z.object({
  latest: z.object({ passed: z.number(), total: z.number(), at: z.number() }).optional(),
  chart: chartSchema.optional(),
});
export type DigestRuns = z.output<typeof runs>;

/** `title` and `url` are absent for a card in a DM or a private channel. */
const card = z.object({ asker: z.string(), at: z.number(), title: z.string().optional(), url: z.string().optional() });

/** One app's week. */
export const digestSchema = z.object({
  type: z.literal('digest'),
  id: z.string(),
  app: appLabelSchema,
  since: z.number(),
  /** Where everybody signs in: whose account it was read under. */
  account: z.string().optional(),
  frozenBy: z.string().optional(),
  changes: orUnread(changes),
  deployments: orUnread(deployments),
  runs: orUnread(runs),
  /** Absent in a digest that an earlier release stored. */
  calls: orUnread(digestCalls).optional(),
  waiting: z.object({ shown: z.array(card), total: z.number() }),
});
export type Digest = z.output<typeof digestSchema>;
