import { z } from 'zod';
import { actorSchema } from '../access/policy.js';
import { principalSchema } from '../google/accounts.js';
import { delaySchema, discardSchema, receiptSchema } from './receipt.js';
import { anyOutcome, writeStateSchema } from './write-state.js';

// What an app's owner puts into a thread's inbox.

export const receiptNews = z.discriminatedUnion('kind', [
  /** The receipt has all of its items here, and no diffs yet. */
  z.object({ kind: z.literal('receipt'), receipt: receiptSchema, reference: z.string(), principal: principalSchema }),
  z.object({ kind: z.literal('receipt-delayed'), reference: z.string(), state: delaySchema.shape.state }),
  z.object({ kind: z.literal('discarded'), receipts: z.array(discardSchema.extend({ id: z.string() })) }),
  z.object({ kind: z.literal('version-gone'), receiptId: z.string() }),
]);
export type ReceiptNews<Kind = string> = Extract<z.output<typeof receiptNews>, { kind: Kind }>;

/** `id` is that of the write's preview. */
export const writeNews = z.object({
  kind: z.literal('write-state'),
  id: z.string(),
  write: z.string(),
  state: writeStateSchema(anyOutcome),
  principal: principalSchema,
});
export type WriteNews = z.output<typeof writeNews>;

/** The owner knows nothing of a write that the thread waits for. */
export const lostWrite = z.object({ kind: z.literal('write-lost'), id: z.string(), write: z.string() });

/** A turn has changed a production deployment. `title` names the version that it serves now. */
export const alarmNews = z.object({
  kind: z.literal('alarm'),
  path: z.string(),
  action: z.string(),
  name: z.string(),
  asker: actorSchema,
  isSure: z.boolean(),
  move: z.object({ to: z.string(), title: z.string() }).optional(),
  principal: principalSchema,
});
