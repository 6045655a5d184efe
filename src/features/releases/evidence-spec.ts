import { z } from 'zod';

const known = z.object({
  /** The app's evaluations, each by its own latest result on this version. The rest were not run. */
  total: z.number(),
  passed: z.number(),
  failed: z.number(),
  errors: z.number(),
  /** Of those that fail: how many pass on the live version, and how many have no result there. */
  worse: z.number(),
  unmatched: z.number(),
  /** The first few, worst first. */
  failing: z.array(z.object({ name: z.string(), live: z.enum(['pass', 'fail']).optional() })),
  running: z.object({ done: z.number(), total: z.number() }).optional(),
  /** The latest run on this version did not end well, or does not say which evaluations it judged. */
  mishap: z
    .object({ kind: z.enum(['error', 'cancelled', 'totals']), at: z.number(), hasFailures: z.boolean() })
    .optional(),
  /** The app's latest run tested something else. */
  hasOther: z.boolean(),
  /** By run id: whether it tested this version, and the live one. */
  tested: z.record(z.string(), z.object({ own: z.boolean(), live: z.boolean() })),
});
export type Known = z.output<typeof known>;

/** What the evaluations say of a version. */
export const evidenceSchema = z.union([known, z.literal('unknown')]);
export type Evidence = z.output<typeof evidenceSchema>;

export const doubtSchema = z.enum(['unknown', 'worse', 'failing', 'running', 'missing']);
export type Doubt = z.output<typeof doubtSchema>;

/** Why approving needs a reason, if it does. A failure that the live version has too needs none. */
export function doubtOf(evidence: Evidence, isStarting = false): Doubt | undefined {
  if (evidence === 'unknown') return 'unknown';
  const { total, passed, failed, worse, unmatched, running, mishap } = evidence;
  if (total === 0) return undefined;
  if (worse > 0) return 'worse';
  if (unmatched > 0 || mishap?.hasFailures) return 'failing';
  if (running || isStarting) return 'running';
  return passed + failed < total ? 'missing' : undefined;
}

/** Whether somebody who approved in view of `seen` has yet to hear of `now`. */
export function isGraver(now: Doubt | undefined, seen: Doubt | undefined): boolean {
  const fails = (doubt?: Doubt): boolean => doubt === 'worse' || doubt === 'failing';
  return !!now && (!seen || (fails(now) && !fails(seen)));
}
