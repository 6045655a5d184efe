import { z } from 'zod';
import type { WritePanel } from '../../conversation/confirmed/write.js';
import { rivalSchema } from '../../conversation/ledger/rivals.js';
import { lineSchema } from '../../studio/ledger/lines.js';
import { audienceSchema } from '../../studio/deployments/live.js';
import { noUndoSchema, pointSchema } from '../../studio/versions/point.js';

export const undoPlan = z.object({
  point: pointSchema,
  /** What a restore would discard, and what it cannot take back. */
  discards: z.array(lineSchema),
  stays: z.array(lineSchema),
  /** The newest change to the draft that it lists, and how many it lists. */
  head: z.number(),
  count: z.number(),
  audience: audienceSchema.optional(),
  rival: rivalSchema.optional(),
});
export type UndoPlan = z.output<typeof undoPlan>;

export const undoOutcome = z.discriminatedUnion('kind', [
  /** The draft was compared with the version afterwards, and equals it. */
  z.object({ kind: z.literal('restored') }),
  /** Google called it done, but these resources differ from the version. `noMark`: why it may have been skipped. */
  z.object({ kind: z.literal('differs'), names: z.array(z.string()), noMark: z.enum(['denied', 'failed']).optional() }),
  /** Google called it done, and the draft could not be compared. */
  z.object({ kind: z.literal('unchecked'), why: noUndoSchema }),
  z.object({ kind: z.enum(['outdated', 'too_many', 'gone', 'overtaken']) }),
]);
export type UndoOutcome = z.output<typeof undoOutcome>;

export type UndoPanel = WritePanel<UndoPlan, UndoOutcome>;
