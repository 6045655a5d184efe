import { z } from 'zod';
import { actorSchema } from '../access/policy.js';

/** An editor has switched off changes to an app. */
export const freezeSchema = z.object({
  /** Of the command that began it. */
  id: z.string(),
  by: actorSchema,
  at: z.number(),
  reason: z.string().optional(),
  /** The reasons of those who froze it again. */
  added: z.array(z.object({ by: actorSchema, reason: z.string() })).default([]),
  /** Google's lock. `asked`: a call went out, but the app was not seen locked. `found`: it was locked before. */
  lock: z.enum(['none', 'asked', 'set', 'found']),
});
export type Freeze = z.output<typeof freezeSchema>;

/** Without the lock any question could change the app, so the bot takes none. */
export function isLocked({ lock }: Pick<Freeze, 'lock'>): boolean {
  return lock === 'set' || lock === 'found';
}

export function reasonClause({ reason, added }: Pick<Freeze, 'reason' | 'added'>): string {
  const reasons = [...(reason ? [`“${reason}”`] : []), ...added.map((each) => `${each.by.name}: “${each.reason}”`)];
  return reasons.length > 0 ? ` (${reasons.join('; ')})` : '';
}

/** For whoever meets it. */
export function frozenSentence(freeze: Freeze): string {
  const effect = isLocked(freeze)
    ? 'so nothing can be approved, released or undone. Questions and /arc rollback still work'
    : 'and the bot takes no requests for it, because it has not seen Google’s lock on. The console may still be open';
  return `🧊 ${freeze.by.name} has frozen this app${reasonClause(freeze)}, ${effect}. An editor can end the freeze with /arc unfreeze.`;
}
