import { z } from 'zod';
import { actorSchema } from '../access/policy.js';
import { appLabelSchema } from '../ui/app-label.js';
import { failureSchema } from '../ui/failure.js';
import { changeSchema, isDeployment } from './ledger/change.js';
import { creditSchema, personSchema } from './ledger/credit.js';
import { audienceSchema } from './deployments/live.js';
import { noUndoSchema, pointSchema, type Point } from './versions/point.js';

/** A deployment's move. The labels are the versions' display names. */
export const moveSchema = z.object({
  sequence: z.number(),
  path: z.string(),
  name: z.string(),
  from: z.string(),
  to: z.string(),
  fromLabel: z.string(),
  toLabel: z.string(),
});

/** A change as a receipt lists it. */
export const itemSchema = changeSchema.omit({ fingerprint: true, was: true, serves: true }).extend({
  /** Absent where it is left out for length. */
  diff: z.string().optional(),
  /** If it is this work's, no approval covers it. */
  lacksApproval: z.boolean(),
  /** The approved call may have made it, but so may another. */
  mayBeApproved: z.boolean().optional(),
  /** Set if it may not be this work's. */
  doubt: creditSchema.optional(),
});
export type Item = z.output<typeof itemSchema>;

/** An Undo has discarded these of a receipt's changes. */
export const discardSchema = z.object({ undo: z.string(), by: personSchema, sequences: z.array(z.number()) });
export type Discard = z.output<typeof discardSchema>;

export const receiptSchema = z.object({
  type: z.literal('receipt'),
  id: z.string(),
  asker: actorSchema,
  approver: actorSchema.optional(),
  app: appLabelSchema,
  /** Only the first few, where there are many. */
  items: z.array(itemSchema),
  total: z.number(),
  /** The entries of all its changes to the draft. */
  inDraft: z.array(z.number()),
  /** How many of the changes that are not among `items` lack an approval. */
  moreUnapproved: z.number().default(0),
  isLate: z.boolean().default(false),
  isBackground: z.boolean().default(false),
  /** The changelog held more than the bot reads. */
  isCut: z.boolean().default(false),
  /** Some diffs come as a file. */
  hasFile: z.boolean().default(false),
  audience: audienceSchema.optional(),
  /** The app has a deployment to release these changes to. */
  mayRelease: z.boolean().optional(),
  /** A push from Git will meet these changes. */
  isPushed: z.union([z.boolean(), z.literal('unknown')]).optional(),
  point: pointSchema.optional(),
  noUndo: noUndoSchema.optional(),
  discards: z.array(discardSchema).default([]),
  /** The deployments that it moved. */
  moves: z.array(moveSchema.extend({ rolledBackBy: z.string().optional() })).default([]),
});
export type Receipt = z.output<typeof receiptSchema>;

/** Tells the people of a thread that an Undo in another one has discarded their changes. */
export const discardedSchema = z.object({
  type: z.literal('discarded'),
  id: z.string(),
  askers: z.array(actorSchema),
  by: personSchema,
  app: appLabelSchema,
  titles: z.array(z.string()),
});
export type Discarded = z.output<typeof discardedSchema>;

export function isDiscarded({ discards }: Receipt, sequence: number): boolean {
  return discards.some(({ sequences }) => sequences.includes(sequence));
}

export function isWhollyDiscarded({ inDraft, discards }: Receipt): boolean {
  const discarded = new Set(discards.flatMap(({ sequences }) => sequences));
  return inDraft.length > 0 && inDraft.every((sequence) => discarded.has(sequence));
}

/** The deployments that it split, or changed in a way that the changelog does not say. */
export function unnamedMoves({ items, moves }: Receipt): Item[] {
  const changed = items.filter((item) => isDeployment(item) && item.action === 'Update' && (item.move || !item.diff));
  const latest = new Map(changed.map((item) => [item.path, item]));
  return [...latest.values()].filter((item) => !moves.some(({ path }) => path === item.path));
}

export function mayUndo(receipt: Receipt): receipt is Receipt & { point: Point } {
  return !!receipt.point && !isWhollyDiscarded(receipt);
}

/** Stands in for a receipt while the changelog cannot be read, and then says what came of it. */
export const delaySchema = z.object({
  type: z.literal('delay'),
  id: z.string(),
  app: z.string(),
  reference: z.string(),
  state: z.discriminatedUnion('kind', [
    z.object({ kind: z.literal('unreadable'), failure: failureSchema }),
    z.object({ kind: z.literal('read'), hasReceipt: z.boolean() }),
    /** The turn's entries, if it has any, are among those that the bot gave up on. */
    z.object({ kind: z.literal('skipped') }),
  ]),
});
export type Delay = z.output<typeof delaySchema>;
