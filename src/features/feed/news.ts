import { z } from 'zod';
import { changeSchema } from '../../studio/ledger/change.js';
import { creditSchema, personSchema } from '../../studio/ledger/credit.js';
import { appLabelSchema } from '../../ui/app-label.js';
import { freezeNewsSchema } from '../../ui/freeze-news.js';

/** One change, and whose it is. It holds nothing of what anybody wrote to Arc. */
export const lineSchema = changeSchema
  .pick({ sequence: true, at: true, action: true, type: true, name: true, locked: true, dependents: true })
  .extend({
    credit: creditSchema,
    /** The ledger had not decided yet, as while the turn still runs. The line is corrected when it has. */
    isGuess: z.boolean().optional(),
    /** The versions between which a deployment moved, as people know them. */
    move: z.union([z.object({ from: z.string(), to: z.string() }), z.literal('split')]).optional(),
    shares: changeSchema.shape.shares,
    /** Set if it may have moved a deployment. `versions` is `move` by their ids. */
    deployment: z.object({ id: z.string(), versions: changeSchema.shape.move }).optional(),
  });
export type Line = z.output<typeof lineSchema>;

/** What a feed reports. */
export const newsSchema = z.discriminatedUnion('kind', [
  /** `more` counts the changes that have no line. */
  z.object({ kind: z.literal('changes'), lines: z.array(lineSchema), more: z.number() }),
  z.object({
    kind: z.literal('restore'),
    by: personSchema,
    at: z.number(),
    /** The draft was found to equal the version. */
    isSure: z.boolean(),
    /** The first few, and how many there are. */
    discarded: z.array(lineSchema),
    total: z.number(),
  }),
  /** The app was made again, or entries were skipped: there were too many, or one was too large to read past. */
  z.object({ kind: z.literal('break'), why: z.enum(['remade', 'many', 'large']), at: z.number() }),
  z.object({ kind: z.literal('freeze'), freeze: freezeNewsSchema }),
  z.object({
    kind: z.literal('run'),
    run: z.string(),
    name: z.string().optional(),
    at: z.number(),
    isScheduled: z.boolean(),
    passed: z.number(),
    total: z.number(),
    /** The names of the first few that newly fail, and how many do. */
    failing: z.array(z.string()),
    worse: z.number(),
    /** Those that fail and cannot be set against an earlier run, whose evaluations had other ids; and that run's score. */
    unmatched: z
      .object({ failing: z.array(z.string()), count: z.number(), passed: z.number(), total: z.number() })
      .optional(),
  }),
]);
export type News = z.output<typeof newsSchema>;
export type NewsOf<Kind> = Extract<News, { kind: Kind }>;

/** One message of a feed. A later item with the same `id` takes its place. */
export const itemSchema = z.object({ id: z.string(), app: appLabelSchema, news: newsSchema });
export type Item = z.output<typeof itemSchema>;

export function newItemId(): string {
  return crypto.randomUUID().slice(0, 8);
}

/** Deployments and deletions come first wherever not all lines can be shown. */
export function byWeight(a: Pick<Line, 'type' | 'action'>, b: Pick<Line, 'type' | 'action'>): number {
  const weight = ({ type, action }: typeof a): number => (/^deployment$/i.test(type) ? 0 : action === 'Delete' ? 1 : 2);
  return weight(a) - weight(b);
}
