import { z } from 'zod';
import { actorSchema } from '../../../access/policy.js';
import { worded } from '../../../runtime/stored.js';
import { appLabelSchema } from '../../../ui/app-label.js';
import { failureSchema } from '../../../ui/failure.js';
import { creditSchema, personSchema } from '../ledger/credit.js';
import { audienceSchema } from '../versions/live.js';
import { noUndoSchema, pointSchema } from '../versions/point.js';

/** Equal changes by one person, as one line of a preview. `at` is the latest one's time. */
export const lineSchema = z.object({
  credit: creditSchema,
  action: z.string(),
  type: z.string(),
  name: z.string(),
  at: z.number(),
  times: z.number().default(1),
});
export type Line = z.output<typeof lineSchema>;

/** What an Undo waits for: running turns, another Undo, or the changelog entries of a turn that has just ended. */
export const obstacleSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('turns'), askers: z.array(personSchema), hasMore: z.boolean() }),
  z.object({ kind: z.literal('undo'), by: personSchema }),
  z.object({ kind: z.literal('changelog') }),
]);
export type Obstacle = z.output<typeof obstacleSchema>;

export const undoOutcomeSchema = z.discriminatedUnion('kind', [
  /** The draft was compared with the version afterwards, and equals it. */
  z.object({ kind: z.literal('restored') }),
  /** Google called it done, but these resources differ from the version. */
  z.object({ kind: z.literal('differs'), names: z.array(z.string()) }),
  /** Google called it done, and the draft could not be compared. */
  z.object({ kind: z.literal('unchecked'), why: noUndoSchema }),
  z.object({ kind: z.literal('blocked'), obstacle: obstacleSchema }),
  z.object({ kind: z.literal('cancelled'), by: z.string() }),
  /** Google began the restore, and reported an error. */
  z.object({ kind: z.literal('broke'), detail: z.string() }),
  /** It did not reach Google, or was refused. */
  z.object({ kind: z.literal('failed'), failure: failureSchema }),
  z.object({ kind: z.enum(['in_doubt', 'outdated', 'too_many', 'gone', 'overtaken', 'not_allowed']) }),
  worded,
]);
export type UndoOutcome = z.output<typeof undoOutcomeSchema>;

export const undoStateSchema = z.discriminatedUnion('stage', [
  z.object({ stage: z.literal('open') }),
  z.object({ stage: z.literal('waiting'), by: actorSchema, obstacle: obstacleSchema.optional() }),
  z.object({ stage: z.literal('restoring'), by: actorSchema }),
  /** `discarded` grows while late entries reach the changelog. */
  z.object({
    stage: z.literal('closed'),
    by: actorSchema.optional(),
    outcome: undoOutcomeSchema,
    discarded: z.array(lineSchema).optional(),
  }),
]);
export type UndoState = z.output<typeof undoStateSchema>;

/** The preview of an Undo, which becomes its result. */
export const previewSchema = z.object({
  type: z.literal('undo'),
  id: z.string(),
  receiptId: z.string(),
  app: appLabelSchema,
  point: pointSchema,
  /** What a restore would discard, and what it cannot take back. */
  discards: z.array(lineSchema),
  stays: z.array(lineSchema),
  head: z.number(),
  count: z.number(),
  audience: audienceSchema.optional(),
  /** Another thread is changing the app. `link` only if that thread is public. */
  rival: z.object({ link: z.string().optional() }).optional(),
  /** How often it has been confirmed. Retry confirms it again. */
  attempt: z.number().default(0),
  state: undoStateSchema,
});
export type Preview = z.output<typeof previewSchema>;

/** Nothing was sent, or Google refused it, so the same preview can be confirmed again. */
export function mayRetry(state: UndoState): boolean {
  return state.stage === 'closed' && ['blocked', 'failed'].includes(state.outcome.kind);
}
