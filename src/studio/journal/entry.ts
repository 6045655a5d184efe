import { z } from 'zod';
import { actorSchema } from '../../access/policy.js';
import { principalSchema, type Principal } from '../../google/accounts.js';
import type { LaneContext } from '../../runtime/context.js';
import type { Mail } from '../../runtime/mail.js';
import { defineSpec } from '../../runtime/spec.js';

export const JOURNAL_KIND = 'journal';
const LETTER_ENTRIES = 200;
const SERVICES = defineSpec({ name: 'journal', uses: ['policy', 'mail'] });

const version = z.object({ id: z.string(), name: z.string().optional() });

/** One thing that happened to a production app. It holds no diff, and no words of a conversation. */
export const journalEntrySchema = z.object({
  /** The same id counts once. A release, a rollout's step or a roll back has the id of its write. */
  id: z.string(),
  at: z.number(),
  kind: z.enum(['change', 'decision', 'release', 'rollout', 'rollback', 'undo']),
  /** Such as `approved` or `rolled_back`. */
  what: z.string(),
  /** Who acted. */
  by: actorSchema.optional(),
  asker: actorSchema.optional(),
  approvers: z.array(actorSchema).optional(),
  resource: z.object({ path: z.string(), name: z.string().optional() }).optional(),
  version: version.optional(),
  previous: version.optional(),
  /** The share of callers that an approval, a release or a rollout's step was for. */
  percent: z.number().optional(),
  reason: z.string().optional(),
  note: z.string().optional(),
  /** The asker's thread. */
  where: z.object({ channel: z.string(), root: z.string(), pressedIn: z.string().optional() }).optional(),
  /** The tool that a card asked for. */
  tool: z.string().optional(),
  /** What only a row of the ledger has. */
  change: z
    .object({
      /** In Google's changelog. */
      number: z.number(),
      account: z.string(),
      type: z.string(),
      /** `bot`: under the bot's account, though no known thread made it. */
      origin: z.enum(['turn', 'uncertain', 'undo', 'write', 'freeze', 'elsewhere', 'bot', 'unrecorded']),
      /** The confirmed write that made it. Its title is unknown once the ledger has forgotten the write. */
      write: z.object({ id: z.string(), title: z.string().optional() }).optional(),
      /** Who may have asked for an uncertain change. */
      candidates: z.array(actorSchema).optional(),
      /** An approval of `approvers` may have covered it, but may have covered another change. */
      isApprovalInDoubt: z.boolean().optional(),
      isSplit: z.boolean().optional(),
      dependents: z.array(z.string()).optional(),
    })
    .optional(),
});
export type JournalEntry = z.output<typeof journalEntrySchema>;

/** What an app's journal takes into its inbox. */
export const journalLetter = z.discriminatedUnion('kind', [
  /** With `principal`, the names that its versions lack are read first. */
  z.object({ kind: z.literal('note'), entries: z.array(journalEntrySchema), principal: principalSchema.optional() }),
  /** A process has started, perhaps with other settings for the app. */
  z.object({ kind: z.literal('started') }),
]);
export type JournalLetter = z.output<typeof journalLetter>;

export function journalOf(mail: Mail, app: string): string {
  return mail.lane({ kind: JOURNAL_KIND, channel: '', id: app });
}

export function hasJournal(lane: LaneContext, app: string): boolean {
  return !!lane.part(SERVICES).services.policy.app(app).production;
}

export function noteAllInJournal(lane: LaneContext, app: string, all: JournalEntry[], principal?: Principal): void {
  if (!hasJournal(lane, app)) return;
  const journal = journalOf(lane.part(SERVICES).services.mail, app);
  for (let start = 0; start < all.length; start += LETTER_ENTRIES)
    lane.post(journalLetter, journal, { kind: 'note', entries: all.slice(start, start + LETTER_ENTRIES), principal });
}

/** Has a production app's journal keep the entry. It leaves with the lane's next save, so the lane must be a stored one. */
export function noteInJournal(lane: LaneContext, app: string, entry: JournalEntry): void {
  noteAllInJournal(lane, app, [entry]);
}
