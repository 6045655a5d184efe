import { z } from 'zod';
import { actorSchema } from '../../access/policy.js';
import { principalSchema } from '../../google/accounts.js';
import { noUndoSchema, pointSchema } from '../versions/point.js';
import { shiftsSchema } from './span.js';

/** A thread. */
export const whereSchema = z.object({
  lane: z.string(),
  channel: z.string(),
  root: z.string(),
  session: z.string(),
});
export type Where = z.output<typeof whereSchema>;

/** Who asked for a piece of work, and where. The ledger keeps this beside each of its changes. */
export const signatureSchema = z.object({
  id: z.string(),
  /** The one in the reply and in the audit record. */
  reference: z.string(),
  where: whereSchema,
  asker: actorSchema,
  approver: actorSchema.optional(),
  /** On a production app: the ids of others whose words may have led to it, as the rule for two editors counts them. */
  speakers: z.array(z.string()).optional(),
  /** How many Undos the app had had when it began. Unset for background work, which runs across them. */
  undos: z.number().optional(),
});
export type Signature = z.output<typeof signatureSchema>;

/** A turn, or background work that a turn began: anything of Arc's that could change the app. */
export const workSchema = signatureSchema.extend({
  principal: principalSchema,
  /** Where everybody signs in: the Google addresses of whoever sent it and whoever began its session. */
  accounts: z.array(z.string()).optional(),
  isBackground: z.boolean().default(false),
  /** The changelog's newest entry before it began, if that could be read in time. */
  mark: z.number().optional(),
  startedAt: z.number(),
  endedAt: z.number().optional(),
  ...shiftsSchema.shape,
  /** One name for each call of a tool that can change the app. */
  calls: z.array(z.string()).default([]),
  /** The paths of the resources that those calls named. */
  named: z.array(z.string()).default([]),
  /** All that it tried was seen to fail. Only for warning others: a call that failed may still have written. */
  hasFailed: z.boolean().optional(),
  /** We did not see all of it, so it may have called anything. */
  isUnseen: z.boolean().default(false),
  /** We stopped listening, but Arc may not have stopped working. */
  mayGoOn: z.boolean().default(false),
  /** What the approved card said. */
  card: z
    .object({
      tool: z.string().optional(),
      targets: z.array(z.string()).default([]),
      /** The call that it let run, if that can be told. `named` are the paths that no later call named too. */
      call: z.object({ named: z.array(z.string()), hasFailed: z.boolean() }).optional(),
    })
    .optional(),
  point: pointSchema.optional(),
  noUndo: noUndoSchema.optional(),
});
export type Work = z.output<typeof workSchema>;

export function mayHaveWritten(work: Pick<Work, 'calls' | 'isUnseen' | 'isBackground' | 'card'>): boolean {
  return work.calls.length > 0 || work.isUnseen || work.isBackground || !!work.card;
}
