import { z } from 'zod';
import { actorSchema } from '../../access/policy.js';
import { changeSchema } from './change.js';
import { signatureSchema } from './work.js';

/** Work that made a change, or may have. `receipt` is the panel that lists the change in that work's thread. */
const makerSchema = signatureSchema.extend({
  isApproved: z.boolean(),
  /** The approved call may have made the change, but so may another. Never set beside `isApproved`. */
  mayBeApproved: z.boolean().optional(),
  receipt: z.string().optional(),
});
export type Maker = z.output<typeof makerSchema>;

/** Where a change came from. Only `pending` ever becomes another kind. */
export const sourceSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('pending'), seenAt: z.number() }),
  z.object({ kind: z.literal('turn'), makers: z.tuple([makerSchema]) }),
  /** `turns`: several could have made it. `author`: it bears another name. `unseen`: no call that we saw explains it. */
  z.object({ kind: z.literal('uncertain'), why: z.enum(['turns', 'author', 'unseen']), makers: z.array(makerSchema) }),
  /** One of the ledger's own `writes`. */
  z.object({ kind: z.enum(['undo', 'write']), id: z.string() }),
  /** The lock of a freeze, set or lifted. */
  z.object({ kind: z.literal('freeze'), by: actorSchema, sentAt: z.number() }),
  z.object({ kind: z.literal('elsewhere') }),
  /** From before the ledger's time, or from between a backup and its restore. */
  z.object({ kind: z.literal('unrecorded'), isInBlindSpot: z.boolean().optional() }),
]);
export type Source = z.output<typeof sourceSchema>;

/** One line of the ledger. */
export const rowSchema = changeSchema.extend({ source: sourceSchema });
export type Row = z.output<typeof rowSchema>;

export function makersOf({ source }: Pick<Row, 'source'>): Maker[] {
  return 'makers' in source ? source.makers : [];
}

/** It was made from Slack, or may have been, by work that nobody approved. */
export function lacksApproval(row: Pick<Row, 'source'>): boolean {
  return makersOf(row).some((maker) => !maker.isApproved);
}

export function bySequence(a: { sequence: number }, b: { sequence: number }): number {
  return a.sequence - b.sequence;
}

export function isPending({ source }: Row): boolean {
  return source.kind === 'pending';
}

/** The rows that each piece of work made or may have made, by its id. */
export function rowsByMaker(rows: Row[]): Map<string, Row[]> {
  const given = new Map<string, Row[]>();
  for (const row of rows) for (const { id } of makersOf(row)) if (!given.get(id)?.push(row)) given.set(id, [row]);
  return given;
}
