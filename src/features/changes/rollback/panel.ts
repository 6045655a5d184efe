import { z } from 'zod';
import { actorSchema } from '../../../access/policy.js';
import { appLabelSchema } from '../../../ui/app-label.js';
import { failureSchema } from '../../../ui/failure.js';
import { moveSchema } from '../owner/entries.js';

export const rollbackOutcomeSchema = z.discriminatedUnion('kind', [
  /** `rolled_back` and `no_effect` are what a fresh read showed. `unchecked`: Google accepted it, and that read failed. */
  z.object({ kind: z.enum(['rolled_back', 'no_effect', 'unchecked', 'in_doubt']) }),
  z.object({ kind: z.enum(['moved', 'split', 'no_version', 'no_deployment', 'not_allowed']) }),
  z.object({ kind: z.literal('cancelled'), by: z.string() }),
  z.object({ kind: z.literal('failed'), failure: failureSchema }),
]);
export type RollbackOutcome = z.output<typeof rollbackOutcomeSchema>;

/** The preview of a Roll back, which becomes its result. */
export const rollbackSchema = z.object({
  type: z.literal('rollback'),
  id: z.string(),
  receiptId: z.string(),
  app: appLabelSchema,
  move: moveSchema.extend({ fromLabel: z.string(), toLabel: z.string() }),
  state: z.discriminatedUnion('stage', [
    z.object({ stage: z.literal('open') }),
    z.object({ stage: z.literal('running'), by: actorSchema }),
    z.object({ stage: z.literal('closed'), by: actorSchema, outcome: rollbackOutcomeSchema }),
  ]),
});
export type RollbackPreview = z.output<typeof rollbackSchema>;
