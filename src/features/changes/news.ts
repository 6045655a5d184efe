import { z } from 'zod';
import { principalSchema } from '../../google/accounts.js';
import { delaySchema, discardSchema, receiptSchema } from './receipts/panel.js';
import { rollbackOutcomeSchema } from './rollback/panel.js';
import { undoStateSchema } from './undo/panel.js';

/** What an app's owner puts into a thread's inbox. */
export const newsSchema = z.discriminatedUnion('kind', [
  /** The receipt has all of its items here, and no diffs yet. */
  z.object({ kind: z.literal('receipt'), receipt: receiptSchema, reference: z.string(), principal: principalSchema }),
  z.object({ kind: z.literal('receipt-delayed'), reference: z.string(), state: delaySchema.shape.state }),
  z.object({ kind: z.literal('discarded'), receipts: z.array(discardSchema.extend({ id: z.string() })) }),
  z.object({ kind: z.literal('version-gone'), receiptId: z.string() }),
  z.object({ kind: z.literal('undo-state'), id: z.string(), state: undoStateSchema, principal: principalSchema }),
  z.object({ kind: z.literal('rollback-ended'), id: z.string(), outcome: rollbackOutcomeSchema }),
]);
export type News = z.output<typeof newsSchema>;
export type NewsOf<Kind> = Extract<News, { kind: Kind }>;
