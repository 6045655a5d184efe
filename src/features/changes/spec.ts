import { z } from 'zod';
import { defineSpec } from '../../runtime/spec.js';
import { diffPanelSchema, pageSchema } from './history/panel.js';
import { workSchema } from './ledger/work.js';
import { newsSchema } from './news.js';
import { ownerEntry } from './owner/entries.js';
import { delaySchema, discardedSchema, receiptSchema } from './receipts/panel.js';
import { rollbackSchema } from './rollback/panel.js';
import { previewSchema } from './undo/panel.js';

/** Where the changelog stood before a request, and the way back to there. */
const guard = workSchema.pick({ mark: true, point: true, noUndo: true, undos: true });
export type Guard = z.output<typeof guard>;

/** Work of this thread that runs, or whose end is not on the app's boards yet. */
const tracked = workSchema.omit({ id: true, where: true, accounts: true }).extend({
  /** A turn's reference, or the id of background work. */
  key: z.string(),
  /** Its request was never sent. */
  isUnsent: z.boolean().optional(),
  /** The boards have it as it is here. */
  isPublished: z.boolean().default(false),
});
export type Tracked = z.output<typeof tracked>;

export const CHANGES = defineSpec({
  name: 'changes',
  uses: ['settings'],
  state: z.object({
    works: z.array(tracked).default([]),
    shown: z
      .array(z.object({ type: z.enum(['receipt', 'undo', 'rollback']), id: z.string(), at: z.number() }))
      .default([]),
    /** That of a turn which the first release began. */
    inherited: guard.optional(),
    /** For the app's owner, once the record that calls for them is stored. */
    orders: z.array(z.object({ id: z.string(), entry: ownerEntry })).default([]),
    /** A restore that the first release had sent. */
    restore: z.object({ operation: z.string().optional() }).optional(),
  }),
  panel: z.discriminatedUnion('type', [receiptSchema, delaySchema, discardedSchema, previewSchema, rollbackSchema]),
  /** Only the first release queued an Undo. Now it goes straight to the app's owner. */
  request: z.object({ kind: z.literal('undo'), previewId: z.string() }),
  entry: newsSchema,
  deskPanel: z.discriminatedUnion('type', [pageSchema, diffPanelSchema]),
});
