import { z } from 'zod';
import { actorSchema, type Actor } from '../access/policy.js';
import { failureSchema } from '../ui/failure.js';
import { personSchema } from './ledger/credit.js';
import { lineSchema, type Line } from './ledger/lines.js';

/** What a restore waits for: running turns, another Undo, or the changelog entries of a turn that has just ended. */
export const obstacleSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('turns'), askers: z.array(personSchema), hasMore: z.boolean() }),
  z.object({ kind: z.literal('undo'), by: personSchema }),
  z.object({ kind: z.literal('changelog') }),
]);

export type Obstacle = z.output<typeof obstacleSchema>;

/** The ways in which any confirmed write can end. Each kind adds its own. */
export const commonOutcome = z.discriminatedUnion('kind', [
  /** Called off before it left, by its button or by Stop. */
  z.object({ kind: z.enum(['cancelled', 'stopped']), by: z.string() }),
  z.object({ kind: z.literal('blocked'), obstacle: obstacleSchema }),
  /** It did not reach Google, or was refused. */
  z.object({ kind: z.literal('failed'), failure: failureSchema }),
  /** Google began it, and reported an error. */
  z.object({ kind: z.literal('broke'), detail: z.string() }),
  z.object({ kind: z.enum(['in_doubt', 'not_allowed']) }),
]);
export type CommonOutcome = z.output<typeof commonOutcome>;

/** What a write could not take out of the app again, whatever its outcome. */
const leftover = z.enum(['mark', 'metadata']);
export type Leftover = z.output<typeof leftover>;

export type AnyOutcome = { kind: string };
/** On its way from the owner to a thread, where the write's own kind parses it. */
export const anyOutcome: z.ZodType<AnyOutcome> = z.looseObject({ kind: z.string() });

/** Where a confirmed write stands, as people see it. */
export type WriteState<Outcome = AnyOutcome> =
  | { stage: 'open' }
  | { stage: 'waiting'; by: Actor; obstacle?: Obstacle }
  | { stage: 'sent'; by: Actor }
  /** `discarded` is what a restore took out of the draft. It grows while late entries reach the changelog. */
  | { stage: 'closed'; by?: Actor; outcome: (Outcome | CommonOutcome) & { left?: Leftover[] }; discarded?: Line[] };

export function writeStateSchema<Outcome>(own: z.ZodType<Outcome>): z.ZodType<WriteState<Outcome>> {
  return z.discriminatedUnion('stage', [
    z.object({ stage: z.literal('open') }),
    z.object({ stage: z.literal('waiting'), by: actorSchema, obstacle: obstacleSchema.optional() }),
    z.object({ stage: z.literal('sent'), by: actorSchema }),
    z.object({
      stage: z.literal('closed'),
      by: actorSchema.optional(),
      outcome: z.intersection(z.union([commonOutcome, own]), z.object({ left: z.array(leftover).optional() })),
      discarded: z.array(lineSchema).optional(),
    }),
  ]);
}

/** Nothing was sent, or Google refused it, so the same preview can be confirmed again. */
export function mayRetry(state: WriteState, own: string[] = []): boolean {
  return state.stage === 'closed' && ['blocked', 'failed', ...own].includes(state.outcome.kind);
}
