import { z } from 'zod';
import { actorSchema } from '../../access/policy.js';
import { pendingWorkSchema } from '../../conversation/fold/state.js';
import { json } from '../../google/json.js';
import { causeSchema } from '../../runtime/action.js';
import { defineSpec } from '../../runtime/spec.js';
import { chartSchema } from '../../ui/chart.js';
import { failureSchema } from '../../ui/failure.js';

const outcome = z.enum(['SUCCEEDED', 'FAILED', 'CANCELLED']);

/** Long work that the thread follows. */
const watch = z.object({
  panelId: z.string(),
  work: pendingWorkSchema,
  cause: causeSchema,
  /** Results in a row that led to it, with nobody asking. */
  round: z.number(),
  startedAt: z.number(),
  nextLookAt: z.number().default(0),
  /** The names of its evaluations have been read, in case an import replaces them before it ends. */
  isNamed: z.boolean().optional(),
});
export type Watch = z.output<typeof watch>;

/** How the waiting ended. */
const ending = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('over'), outcome, error: z.string().optional() }),
  z.object({ kind: z.literal('stopped'), by: actorSchema, mayChange: z.boolean() }),
  z.object({ kind: z.literal('lost'), failure: failureSchema, app: z.string() }),
  z.object({ kind: z.enum(['forgotten', 'tooLong']) }),
]);
export type WatchEnding = z.output<typeof ending>;

const score = z.object({ passed: z.number(), total: z.number() });

/** In the order in which they are shown. `failing` has no earlier result, and `unmatched` may have one under another id. */
export const GROUPS = ['newlyFailing', 'unmatched', 'failing', 'stillFailing', 'errors', 'newlyPassing'] as const;
export type Group = (typeof GROUPS)[number];

/** In each group. Only these have their reasons. */
export const MOST_SHOWN = 8;

export const offer = z.enum(['fix', 'rerun', 'results']);
export type Offer = z.output<typeof offer>;

/** What a completed evaluation run showed. */
const report = z.object({
  app: z.string(),
  /** Its id. */
  run: z.string(),
  score,
  /** Results that ended in an error or were cancelled. */
  unjudged: z.number(),
  /** `onlyTotals`: Google gave the run no result for each evaluation. */
  earlier: z.enum(['compared', 'none', 'unreadable', 'onlyTotals']),
  /** An earlier run whose evaluations had other ids, and could not all be matched by name. */
  unmatched: score.extend({ at: z.number() }).optional(),
  groups: z.array(
    z.object({
      group: z.enum(GROUPS),
      total: z.number(),
      items: z.array(
        z.object({
          name: z.string(),
          reason: z.string().optional(),
          judge: z.string().optional(),
          detail: z.string().optional(),
          earlierAt: z.number().optional(),
        }),
      ),
    }),
  ),
  noNames: failureSchema.optional(),
  noReasons: failureSchema.optional(),
  chart: chartSchema.optional(),
  /** The app has a deployment to release to. */
  mayRelease: z.boolean().optional(),
  pressed: z.partialRecord(offer, actorSchema),
});
export type Report = z.output<typeof report>;

export function failuresIn({ groups }: Report, withErrors: boolean): Report['groups'] {
  return groups.filter(({ group }) => group !== 'newlyPassing' && (withErrors || group !== 'errors'));
}

/** One message for a piece of long work: its progress, and then its result. */
const progress = z.object({
  type: z.literal('progress'),
  id: z.string(),
  asker: actorSchema,
  label: z.string(),
  done: z.number().optional(),
  total: z.number().optional(),
  ending: ending.optional(),
  report: report.optional(),
  /** Arc's comment, once that stands in for it, and which of its buttons are shown there. */
  host: z.object({ replyId: z.string(), verbs: z.array(z.string()) }).optional(),
});
export type Progress = z.output<typeof progress>;

export const EVALUATIONS = defineSpec({
  name: 'evaluations',
  uses: ['timing', 'settings', 'google'],
  state: z.object({
    watches: z.array(watch).default([]),
    /** The names of the latest work, so that none is followed twice. */
    followed: z.array(z.string()).default([]),
  }),
  panel: progress,
  /** Hands the outcome to Arc. */
  request: z.object({
    kind: z.literal('result'),
    round: z.number(),
    /** For the asker's notification. `joins` is the result's panel, if that has no more to say. */
    news: z.object({ label: z.string(), score: score.optional(), joins: z.string().optional() }),
    result: z.object({
      operationName: z.string(),
      operationType: z.string(),
      targetResourceName: z.string().optional(),
      status: outcome,
      deduplicationToken: z.string(),
      error: z.object({ code: z.number(), message: z.string() }).optional(),
      metadata: json.optional(),
    }),
  }),
});
