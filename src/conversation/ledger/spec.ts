import { z } from 'zod';
import { defineSpec } from '../../runtime/spec.js';
import { workSchema } from '../../studio/ledger/work.js';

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
    /** For the work of the turn that runs. */
    speakers: z.array(z.string()).optional(),
  }),
});
