import { z } from 'zod';
import { principalSchema } from '../../google/accounts.js';
import { bookSchema } from '../deployments/book.js';
import { ledgerSchema } from '../ledger/ledger.js';
import { editFacts } from '../ledger/own-writes.js';
import { pointSchema } from '../versions/point.js';
import { anyOutcome } from '../write-state.js';
import { orderSchema } from './entries.js';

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
  /** The same, counting the reads that left gaps to the background. */
  surveyedAt: z.number().default(0),
  /** A feed has asked for a look. */
  isGlanceDue: z.boolean().default(false),
  /** Some work's receipt waits for entries that are left to the background. */
  awaitsGaps: z.boolean().default(false),
  lifeStoredAt: z.number().default(0),
  failingSince: z.number().optional(),
  /** The work whose threads have been told that their receipt is late. */
  warned: z.array(z.string()).default([]),
});

const versions = timer.extend({
  count: z.number().optional(),
  tidiedAt: z.number().default(0),
  /** What deployments used at the last tidying. A move away from one may not be in the changelog yet. */
  deployed: z.array(z.string()).default([]),
  /** The latest that were deleted. */
  gone: z.array(z.string()).default([]),
  /** The changelog has been searched for the restore points that were deployed before this record began. */
  isRecalled: z.boolean().default(false),
});

/** By what the ledger knows a write's entries: it restores a point, or changes the resource at `path`. */
const footprint = z.intersection(
  z.object({
    /** The newest entry that its preview knew of. */
    after: z.number(),
    /** The paths for its audit record. */
    resources: z.array(z.string()).optional(),
  }),
  z.union([z.object({ point: pointSchema, fingerprints: z.record(z.string(), z.string()).optional() }), editFacts]),
);
export type Footprint = z.output<typeof footprint>;

const job = orderSchema.extend({
  footprint,
  account: z.string().optional(),
  askedAt: z.number(),
  dueAt: z.number(),
  tries: z.number().default(0),
  /** When Google said that it was done. */
  doneAt: z.number().optional(),
});
export type Job = z.output<typeof job>;

export function isRestore({ footprint: print }: Pick<Job, 'footprint'>): boolean {
  return 'point' in print;
}

/** A finished Undo whose result may still grow, because the changelog can be late. */
const report = z.object({
  id: z.string(),
  write: z.string(),
  outcome: anyOutcome,
  /** A digest of the list that its thread has, and the receipts that have been marked. */
  listed: z.string().optional(),
  marked: z.array(z.string()).default([]),
});
export type Report = z.output<typeof report>;

export const ownerRecord = z.object({
  /** That of the request which last woke it. */
  principal: principalSchema.optional(),
  ledger: ledgerSchema.prefault({}),
  look: look.prefault({}),
  /** The reading of the ledger's gaps. */
  backlog: timer.prefault({}),
  versions: versions.prefault({}),
  deployments: bookSchema.prefault({}),
  /** The latest entries whose change of a production deployment its editors have been told of. */
  alarmed: z.array(z.number()).default([]),
  undos: z.number().default(0),
  /** The confirmed writes that have not ended, oldest first. */
  jobs: z.array(job).default([]),
  /** Who asked for the Undo whose news is still in the outbox. Turns wait until their threads have it. */
  closedBy: z.string().optional(),
  reports: z.array(report).default([]),
  /** The status as it was last written, as JSON. */
  published: z.string().optional(),
});
export type OwnerRecord = z.output<typeof ownerRecord>;
