import { z } from 'zod';

/** Edits of the draft after some moment. `isMore`: the changelog goes back further than the bot read. */
const edits = z.object({ count: z.number(), names: z.array(z.string()), isMore: z.boolean() });
export type Edits = z.output<typeof edits>;

/** A version that callers hear, or with no `version` the draft. `percent` is its share of a traffic split. */
const served = z.object({
  deployment: z.string(),
  version: z.string().optional(),
  percent: z.number().optional(),
  /** Absent if it could not be worked out. */
  since: edits.optional(),
});
export type Served = z.output<typeof served>;

const run = z.object({
  passed: z.number(),
  total: z.number(),
  errors: z.number(),
  at: z.number(),
  /** The version that it tested, if not the draft. */
  version: z.string().optional(),
  /** It ran under half as many evaluations as other recent runs. */
  isPartial: z.boolean(),
  since: edits.optional(),
});
export type TestedBy = z.output<typeof run>;

/** What an approver needs to know before a deployment changes. A part that is absent could not be read in time. */
export const evidenceSchema = z.object({
  at: z.number(),
  live: z.object({ served: z.array(served), more: z.number() }).optional(),
  /** The latest completed run and, if that was partial, the latest full one. */
  runs: z.array(run).optional(),
});
export type Evidence = z.output<typeof evidenceSchema>;
