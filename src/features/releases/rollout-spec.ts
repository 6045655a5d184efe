import { z } from 'zod';
import { actorSchema } from '../../access/policy.js';
import { shareSchema, type Share } from '../../google/studio.js';
import { tallySchema } from '../../studio/calls/signs.js';
import { periodSchema } from '../../studio/calls/spread.js';
import { failureSchema } from '../../ui/failure.js';

export const FIRST_PERCENT = 10;
export const WIDER_PERCENT = 50;
export const EVERYBODY = 100;

/** What callers get, the names of those versions, and since when by Google's clock. */
export const sightSchema = z.object({
  serves: z.array(shareSchema),
  labels: z.record(z.string(), z.string()).optional(),
  at: z.number(),
});
export type Sight = z.output<typeof sightSchema>;

/** The deployment's calls in some time before the release. `covered` is set if only those hours could be reached. */
const earlier = z.object({ tally: tallySchema, covered: periodSchema.optional() });
export type Earlier = z.output<typeof earlier>;

/**
 * A time in which the version had one share of the callers. `fresh` counts its ended calls, and `old` those of the version
 * before. Once everybody gets it, a stage is a few hours, and `earlier` has the same hours of a day before the release.
 */
const stage = z.object({
  from: z.number(),
  percent: z.number(),
  fresh: tallySchema,
  old: tallySchema,
  earlier: earlier.optional(),
});
export type Stage = z.output<typeof stage>;

/** A call that had not ended when it was read, as far as it had come. `stage` is an index. */
const running = z.object({
  id: z.string(),
  at: z.number(),
  stage: z.number(),
  side: z.enum(['fresh', 'old']),
  counts: tallySchema,
  readAt: z.number(),
});

const newsKind = z.enum(['worse', 'reminder', 'blind']);

/** What has become of a release since it left. `beganAt`, `cursor` and a stage's `from` are by Google's clock. */
export const rolloutSchema = z.object({
  beganAt: z.number(),
  /** What callers were last seen to get: nothing if the deployment is gone. Absent until a release in doubt is seen. */
  serves: z.array(shareSchema).optional(),
  seenAt: z.number(),
  /** Something else has taken its place. That is final: if it comes back, it is by another release. */
  isReplaced: z.boolean().optional(),
  /** The names of those versions, by id. */
  labels: z.record(z.string(), z.string()),
  /** What the bot last sent, and whether somebody else has changed the deployment since. */
  wanted: z.array(shareSchema),
  isElsewhere: z.boolean().optional(),
  /** It is from a backup, and has not been seen since. Whatever callers get now may be the bot's own doing. */
  isRestored: z.boolean().optional(),
  /** Counts the changes of `serves`. A press counts only for the one that its button was shown with. */
  round: z.number(),
  movedAt: z.number(),
  stages: z.array(stage),
  running: z.array(running),
  dayBefore: earlier.optional(),
  /** Calls that began up to here have been counted. `listed` is how many the app had, at least. */
  cursor: z.number(),
  listed: z.number(),
  /** The deployment's calls that name neither version, and the app's that could not be read. */
  unplaced: z.number(),
  unread: z.number(),
  /** When it looks next. Absent once it has stopped. */
  lookAt: z.number().optional(),
  /** Why the last look counted nothing, and since when none has. */
  trouble: z.union([z.enum(['unlogged', 'unread']), failureSchema]).optional(),
  blindSince: z.number().optional(),
  told: z.array(newsKind),
});
export type Rollout = z.output<typeof rolloutSchema>;

/** Mentions people about a rollout. Those who have a copy of the request are mentioned there instead. */
export const rolloutNews = z.object({
  type: z.literal('rollout-news'),
  id: z.string(),
  request: z.string(),
  /** The ids of the deployment and the version, and when the release left. */
  subject: z.object({ deployment: z.string(), version: z.string(), from: z.number() }),
  kind: newsKind,
  text: z.string(),
  here: z.array(actorSchema),
  inCopy: z.array(actorSchema),
  /** To the release's thread, if that is public. */
  link: z.string().optional(),
  hasWayBack: z.boolean(),
  isOver: z.boolean().optional(),
});
export type RolloutNews = z.output<typeof rolloutNews>;

/** What callers get when `version` has this share, and `other` the rest. */
export function sharesAt(percent: number, version: string, other: string): Share[] {
  if (percent === EVERYBODY) return [{ version }];
  return [
    { version: other, percent: EVERYBODY - percent },
    { version, percent },
  ];
}
