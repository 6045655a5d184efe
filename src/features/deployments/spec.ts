import { z } from 'zod';
import { defineSpec } from '../../runtime/spec.js';
import { summarySchema } from '../../studio/compare/summary.js';
import { appLabelSchema } from '../../ui/app-label.js';

/** A version that callers hear, and the names of the deployments that serve it. */
const live = z.object({ version: z.string(), names: z.array(z.string()) });
export type Live = z.output<typeof live>;

/** The answer to `/arc diff`. */
const draftDiff = z.object({
  type: z.literal('draft-diff'),
  id: z.string(),
  app: appLabelSchema,
  live: live.extend({ title: z.string() }),
  others: z.array(live),
  changes: summarySchema,
});
export type DraftDiff = z.output<typeof draftDiff>;

export const DEPLOYMENTS = defineSpec({
  name: 'deployments',
  uses: ['policy', 'timing'],
  deskPanel: draftDiff,
});
