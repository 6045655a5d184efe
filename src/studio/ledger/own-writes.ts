import { z } from 'zod';
import { actorSchema } from '../../access/policy.js';
import { shareSchema } from '../../google/studio.js';
import { pointSchema, type Point } from '../versions/point.js';
import { isLock } from './change.js';
import { makersOf, type Row } from './row.js';
import { shiftsSchema, spanOf } from './span.js';
import { whereSchema } from './work.js';

const sent = z.object({
  /** That of its preview. */
  id: z.string(),
  by: actorSchema,
  where: whereSchema,
  /** The channel in which it was confirmed. That may show only a copy of the thread's preview. */
  pressedIn: z.string().optional(),
  /** Where everybody signs in: the Google address that it went under. */
  account: z.string().optional(),
  /** The ledger's newest entry when it was sent. */
  mark: z.number(),
  sentAt: z.number(),
  endedAt: z.number().optional(),
  ...shiftsSchema.shape,
});

const undoSchema = sent.extend({
  kind: z.literal('undo'),
  /** Counts the app's Undos from 0. */
  number: z.number(),
  point: pointSchema,
  /** Google finished it, and the draft was not found to be as it had been before. */
  tookEffect: z.boolean().default(false),
  /** The paths at which the draft still differed from the version afterwards. */
  differing: z.array(z.string()).default([]),
  /** Its own first entry in the changelog, and those of the differing paths that it did write. */
  firstEntry: z.number().optional(),
  rewrote: z.array(z.string()).default([]),
  /** The version's resources by path, to know the restore's own entries. Kept only while those may still come. */
  fingerprints: z.record(z.string(), z.string()).optional(),
});
export type Undo = z.output<typeof undoSchema>;

/** What a write to one resource does, and on whose word. */
export const editFacts = z.object({
  path: z.string(),
  /** For a deployment: the ids of the version that it is to serve, and of the one that it served. */
  to: z.string().optional(),
  from: z.string().optional(),
  /** Where it begins, changes or ends a split: what callers are to get. */
  shares: z.array(shareSchema).optional(),
  /** For a release: who asked for it, who approved it, and their reason if one was needed. */
  asker: actorSchema.optional(),
  approvers: z.array(actorSchema).optional(),
  reason: z.string().optional(),
});

/** A write to one resource. `write` is the name of its kind. */
const editSchema = sent.extend({ kind: z.literal('write'), write: z.string(), title: z.string(), ...editFacts.shape });

/** A confirmed write that was sent to Google: it restores the whole draft, or changes one resource. */
export const ownWriteSchema = z.discriminatedUnion('kind', [undoSchema, editSchema]);
export type OwnWrite = z.output<typeof ownWriteSchema>;

const MOST_KEPT = 100;

export function withWrite(writes: OwnWrite[], latest: OwnWrite): OwnWrite[] {
  return [...writes, latest].slice(-MOST_KEPT);
}

export function undosAmong(writes: OwnWrite[]): Undo[] {
  return writes.filter((write) => write.kind === 'undo');
}

export function cameAfter(row: Row, point: Point): boolean {
  return row.sequence > point.mark && row.at >= (point.savedAt ?? 0);
}

/** An entry that was listed only after the restore had been sent may still have been made before it. */
function cameBefore(row: Row, undo: Undo): boolean {
  if (row.sequence <= undo.mark) return true;
  if (undo.firstEntry !== undefined) return row.sequence < undo.firstEntry;
  const beganAfterwards = row.source.kind === 'turn' && makersOf(row).some(({ undos = 0 }) => undos > undo.number);
  return !beganAfterwards && row.at <= spanOf(undo).until;
}

/** The Undo that took a change out of the draft, if any did. */
export function discardedBy(row: Row, writes: OwnWrite[]): Undo | undefined {
  if (!row.inDraft || row.source.kind === 'undo') return undefined;
  return undosAmong(writes).find(
    (undo) =>
      undo.tookEffect &&
      cameAfter(row, undo.point) &&
      cameBefore(row, undo) &&
      (!undo.differing.includes(row.path) || undo.rewrote.includes(row.path)),
  );
}

/** Whether a later Undo went further back, so that restoring this point would bring discarded changes back. */
export function isOvertaken(point: Point, writes: OwnWrite[]): boolean {
  return undosAmong(writes).some(
    (undo) =>
      undo.tookEffect &&
      undo.number >= point.undos &&
      undo.point.version !== point.version &&
      undo.point.mark <= point.mark,
  );
}

/** What still stands of all that came after a point. Restoring it discards the part that is in the draft. */
export function standingSince(point: Point, rows: Row[], writes: OwnWrite[]): Row[] {
  const isEdit = (row: Row): boolean => !['undo', 'freeze'].includes(row.source.kind) && !isLock(row);
  return rows.filter((row) => cameAfter(row, point) && isEdit(row) && !discardedBy(row, writes));
}
