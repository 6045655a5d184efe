import { z } from 'zod';
import { principalSchema } from '../../../google/accounts.js';
import { causeSchema } from '../../../runtime/action.js';
import { whereSchema } from '../ledger/work.js';
import { pointSchema } from '../versions/point.js';

/** `id` is that of the preview. The owner checks `cause` again just before it acts. */
const order = z.object({ id: z.string(), cause: causeSchema, where: whereSchema });

export const undoOrder = order.extend({
  point: pointSchema,
  /** The newest change to the draft that the preview listed, and how many it listed. */
  head: z.number(),
  count: z.number(),
  /** The first release had already sent it, and perhaps learnt its operation. */
  sent: z.object({ operation: z.string().optional() }).optional(),
});

/** A deployment's move, as its receipt has it. */
export const moveSchema = z.object({
  sequence: z.number(),
  path: z.string(),
  name: z.string(),
  from: z.string(),
  to: z.string(),
});
export type Move = z.output<typeof moveSchema>;

export const rollbackOrder = order.extend({ move: moveSchema });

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
  undoOrder.extend({ kind: z.literal('undo') }),
  rollbackOrder.extend({ kind: z.literal('rollback') }),
  /** Calls off an Undo that still waits. */
  z.object({ kind: z.literal('cancel'), id: z.string(), by: z.string() }),
]);
export type OwnerEntry = z.output<typeof ownerEntry>;
