import { z } from 'zod';
import { writeName } from '../../access/audit.js';
import { principalSchema } from '../../google/accounts.js';
import { causeSchema } from '../../runtime/action.js';
import { whereSchema } from '../ledger/work.js';
import { anyOutcome } from '../write-state.js';

/** What a restore changes in the app's own fields, beside what its preview lists. */
const traces = z.object({
  /** Some of it may still be there. */
  isOwed: z.boolean(),
  /** The mark in the description, where one is needed. `sent`: it is not known to have landed. */
  mark: z.enum(['sent', 'made', 'denied', 'failed']).optional(),
  /** How often the app changed under the mark's call. */
  clashes: z.number(),
  /** The keys of `metadata` that differ from the version's. A value is absent where the key is. */
  keys: z.array(z.object({ key: z.string(), kept: z.unknown().optional(), restored: z.unknown().optional() })),
});
export type Traces = z.output<typeof traces>;

/** A write that somebody has confirmed. `id` is that of its preview, and `write` the name of its kind. */
export const orderSchema = z.object({
  id: z.string(),
  write: writeName,
  /** What the preview promised. The write's own kind parses it. */
  plan: z.unknown(),
  cause: causeSchema,
  where: whereSchema,
  step: z.discriminatedUnion('stage', [
    /** `told` is the obstacle that the thread last heard of. */
    z.object({ stage: z.literal('waiting'), told: z.string().optional() }),
    z.object({ stage: z.literal('sent') }),
    z.object({ stage: z.literal('following'), operation: z.string() }),
    /** `isDone`: Google said that it finished. */
    z.object({ stage: z.literal('checking'), isDone: z.boolean() }),
    /** It has its outcome, which is told once its traces are gone. */
    z.object({ stage: z.literal('clearing'), outcome: anyOutcome }),
  ]),
  traces: traces.optional(),
});
export type WriteOrder = z.output<typeof orderSchema>;

/** What threads put into the inbox of an app's owner. */
export const ownerEntry = z.discriminatedUnion('kind', [
  /** The changelog may hold something new: after `mark`, or if that is unknown, after the time `since`. */
  z.object({
    kind: z.literal('look'),
    principal: principalSchema,
    mark: z.number().optional(),
    since: z.number().optional(),
    /** The bot's own Google account. */
    identity: z.string().optional(),
    /** A restore point was saved, or could not be for lack of room. */
    tidy: z.boolean().optional(),
  }),
  orderSchema.extend({ kind: z.literal('write') }),
  /** Calls off a write that has not left. */
  z.object({ kind: z.literal('cancel'), id: z.string(), by: z.string(), how: z.enum(['cancelled', 'stopped']) }),
]);
export type OwnerEntry = z.output<typeof ownerEntry>;
