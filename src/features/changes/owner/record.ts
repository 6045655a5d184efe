import { z } from 'zod';
import type { AuditRecord } from '../../../access/audit.js';
import { principalSchema } from '../../../google/accounts.js';
import { ledgerSchema } from '../ledger/ledger.js';
import { newsSchema } from '../news.js';
import { undoOutcomeSchema } from '../undo/panel.js';
import { rollbackOrder, undoOrder } from './entries.js';

// Everything here is stored. A change of meaning needs a new format and a migration.

const timer = z.object({ dueAt: z.number().optional(), failures: z.number().default(0) });

const look = timer.extend({
  /** Entries from before the ledger began that some work needs accounted for. */
  back: z.object({ mark: z.number().optional(), since: z.number().optional() }).optional(),
  /** When the ledger began. */
  beganAt: z.number().optional(),
  /** How far back a look reads, while some call still lacks its entry. */
  depth: z.number().optional(),
  /** When the boards must be read again, even if the changelog has nothing new. */
  reviewAt: z.number().optional(),
  /** Those whose credential has failed since the last good read. */
  tried: z.array(principalSchema).default([]),
  /** When the last good read began. */
  readAt: z.number().default(0),
  failingSince: z.number().optional(),
  /** The work whose threads have been told that their receipt is late. */
  warned: z.array(z.string()).default([]),
});

const versions = timer.extend({
  count: z.number().optional(),
  tidiedAt: z.number().default(0),
  /** The version that each deployment served before its latest move, by the deployment's path. Roll back needs it. */
  previous: z.record(z.string(), z.string()).default({}),
  /** What deployments used at the last tidying. A move away from one may not be in the changelog yet. */
  deployed: z.array(z.string()).default([]),
  /** The latest that were deleted. */
  gone: z.array(z.string()).default([]),
});

const job = { askedAt: z.number(), dueAt: z.number(), tries: z.number().default(0) };

const undoJob = undoOrder.omit({ sent: true }).extend({
  ...job,
  /** When Google said that it was done. */
  doneAt: z.number().optional(),
  /** What it discards, for the audit record. */
  resources: z.array(z.string()).optional(),
  step: z.discriminatedUnion('stage', [
    /** `told` is the obstacle that the thread last heard of. */
    z.object({ stage: z.literal('waiting'), told: z.string().optional() }),
    /** Stored before the restore leaves. No process sends one that has come this far. */
    z.object({ stage: z.literal('sent') }),
    z.object({ stage: z.literal('following'), operation: z.string() }),
    /** `isDone`: Google said that it finished. */
    z.object({ stage: z.literal('checking'), isDone: z.boolean() }),
  ]),
});
export type UndoJob = z.output<typeof undoJob>;

const rollbackJob = rollbackOrder.extend({ ...job, stage: z.enum(['waiting', 'sent', 'accepted']) });
export type RollbackJob = z.output<typeof rollbackJob>;

/** A finished Undo whose result may still grow, because the changelog can be late. */
const report = z.object({
  id: z.string(),
  outcome: undoOutcomeSchema,
  /** A digest of the list that its thread has, and the receipts that have been marked. */
  listed: z.string().optional(),
  marked: z.array(z.string()).default([]),
});
export type Report = z.output<typeof report>;

/** Something to pass on once the record that calls for it is stored. */
const letter = z.union([
  z.object({ id: z.string(), lane: z.string(), news: newsSchema }),
  z.object({ audit: z.custom<AuditRecord>((value) => typeof value === 'object') }),
]);

export const ownerRecord = z.object({
  /** That of the request which last woke it. */
  principal: principalSchema.optional(),
  ledger: ledgerSchema.prefault({}),
  look: look.prefault({}),
  versions: versions.prefault({}),
  undos: z.number().default(0),
  undo: undoJob.optional(),
  /** Who asked for the Undo whose news is still in the outbox. Turns wait until their threads have it. */
  closedBy: z.string().optional(),
  reports: z.array(report).default([]),
  rollbacks: z.array(rollbackJob).default([]),
  outbox: z.array(letter).default([]),
  /** The status as it was last written, as JSON. */
  published: z.string().optional(),
});
export type OwnerRecord = z.output<typeof ownerRecord>;
