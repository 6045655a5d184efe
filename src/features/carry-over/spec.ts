import { z } from 'zod';
import { principalSchema } from '../../google/accounts.js';
import { originSchema } from '../../runtime/action.js';
import { defineSpec } from '../../runtime/spec.js';
import { summarySchema } from '../../studio/compare/summary.js';
import { appLabelSchema } from '../../ui/app-label.js';

/** The form has room for ten groups of ten boxes. */
export const MOST_OFFERED = 100;
export const MOST_CHOSEN = 25;
/** Of all the diffs of one request. */
export const MOST_CHARS = 60_000;

/** The resource names of two apps. Differences go from the first to the second. */
export interface Apps {
  from: string;
  to: string;
}

const labels = z.object({ from: appLabelSchema, to: appLabelSchema });
export type Labels = z.output<typeof labels>;

export function appsOf({ from, to }: Labels): Apps {
  return { from: from.name, to: to.name };
}

const named = z.object({ type: z.string(), name: z.string() });
const setting = named.extend({ field: z.string() });
export type SettingName = z.output<typeof setting>;

/** A difference without its diff, which the two digests pin down. See `StageDifference`. */
const item = named.extend({
  path: z.string(),
  action: z.enum(['Create', 'Update', 'Delete']),
  now: z.string(),
  wanted: z.string(),
  toSet: z.array(z.string()),
});
export type Item = z.output<typeof item>;

const obstacle = z.enum(['secret', 'ambiguous', 'long']);
export type Obstacle = z.output<typeof obstacle>;

/** The answer to `/arc diff dev prod`. Its lists hold the first few, and `totals` counts them all. */
const comparison = labels.extend({
  type: z.literal('stage-diff'),
  id: z.string(),
  changes: summarySchema,
  offered: z.array(item),
  barred: z.array(named.extend({ path: z.string(), obstacle })),
  apart: z.array(setting.extend({ from: z.string().optional(), to: z.string().optional() })),
  ambiguous: z.array(named),
  totals: z.object({
    offered: z.number(),
    deletions: z.number(),
    barred: z.number(),
    apart: z.number(),
    ambiguous: z.number(),
  }),
});
export type Comparison = z.output<typeof comparison>;

/** What somebody has chosen to carry over. */
const choice = labels.extend({ items: z.array(item.extend({ diff: z.string() })) });

/** The top of the thread: what Arc is given. */
const carried = labels.extend({
  type: z.literal('carried'),
  id: z.string(),
  changes: summarySchema,
  items: z.array(item),
  /** A draft had changed when its time came, so it was not sent. */
  isStale: z.boolean().optional(),
});
export type Carried = z.output<typeof carried>;

/** `altered`: it has changed, and is still not as chosen. `doubled`: several resources have its name now. */
const verdict = z.enum(['arrived', 'differs', 'altered', 'masked', 'doubled', 'unread']);
export type Verdict = z.output<typeof verdict>;

const findings = z.object({
  verdicts: z.array(named.extend({ action: item.shape.action, verdict })),
  /** Stage settings of the second app that are no longer as they were. */
  moved: z.array(setting),
  /** Those that something new calls for. `copied`: it has the first app's value. */
  owed: z.array(setting.extend({ state: z.enum(['unset', 'copied', 'set']) })),
});
export type Findings = z.output<typeof findings>;

const arrival = labels.extend({ type: z.literal('arrival'), id: z.string(), at: z.number(), findings });
export type Arrival = z.output<typeof arrival>;

/** Digests of stage settings, by resource and field. */
const marks = z.record(z.string(), z.record(z.string(), z.string()));
export type Marks = z.output<typeof marks>;

export const threadAddress = z.object({ channel: z.string(), root: z.string() });

/** For a desk in the channel where the thread is to be. `askedIn` is where the person waits for its link. */
export const startEntry = originSchema.extend({
  kind: z.literal('carry-start'),
  choice,
  comparisonId: z.string(),
  askedIn: z.object({ channel: z.string(), root: z.string().optional() }),
});
export const askedEntry = originSchema.extend({ kind: z.literal('carry-asked'), choice });

export const CARRY = defineSpec({
  name: 'carry-over',
  uses: ['policy', 'directory', 'mail', 'store', 'chat', 'timing'],
  state: z.object({
    /** A thread carries one choice over. */
    carry: labels.extend({ panelId: z.string(), items: z.array(item) }).optional(),
    /** The stage settings as the request first left: all of the second app's, and the first app's in what was chosen. */
    before: z.object({ from: marks, to: marks }).optional(),
    /** Arc may have had the request. */
    hasLeft: z.boolean().optional(),
    /** The next look at the second app. `isLate`: it is the second after a turn. */
    look: z.object({ dueAt: z.number(), principal: principalSchema, isLate: z.boolean() }).optional(),
    arrivalId: z.string().optional(),
    /** All has been seen to arrive, so later turns are about something else. */
    isDone: z.boolean().optional(),
  }),
  panel: z.discriminatedUnion('type', [comparison, carried, arrival]),
  request: z.object({ kind: z.literal('carry') }),
  entry: askedEntry,
  deskPanel: comparison,
  deskEntry: startEntry,
});
