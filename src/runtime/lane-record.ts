import { z } from 'zod';
import { postedSchema, type Posting } from '../slack/writers/posting.js';
import type { Panel } from '../slack/writers/view.js';
import { awaitedSchema, type Awaited } from './awaited.js';
import { copiesSchema } from './copies.js';
import { letterSchema, type Letter } from './outbox.js';
import { RecordKind } from './records.js';
import type { Spec } from './spec.js';
import { anyOf, type Kinds } from './stored.js';

/** What every lane stores. A kind of lane adds fields of its own. */
export interface LaneRecord {
  /** The latest entries that took effect, in case a crash left them in the inbox. */
  handled: string[];
  /** How often it has slept and been woken, which makes the id of each wake-up a new one. */
  wakes: number;
  postings: Record<string, Posting>;
  copies: z.output<typeof copiesSchema>;
  outbox: Letter[];
  /** Commands and presses that wait for their person's sign-in. */
  awaited?: Awaited[];
  /** The latest writes to Google that may have left, by their ids. Only the gate reads and changes this. */
  sent: string[];
  /** Each feature's state, by the feature's name. */
  parts: Record<string, unknown>;
  /** When this record took the place of a damaged or outdated one. The buttons from before then no longer work. */
  replacedAt?: number;
  owesRecovery?: boolean;
  /** The latest restore from a backup that it has caught up with. */
  restoredAt?: number;
}

/** A panel that has left its lane's record. One with a `reader` was only ever shown to that person. */
export type Archived = Posting & { reader?: { user: string; channel: string } };

export interface LaneStorage<R> {
  empty(): R;
  records: RecordKind<R>;
  archive: RecordKind<Archived>;
}

/** For asking whether a lane has a record, whatever its kind. */
export const LANE_RECORDS = new RecordKind('lane', z.unknown());

export function laneStorage<Own extends object>(
  kind: string,
  own: z.ZodType<Own>,
  panels: Kinds<object>,
  specs: Spec[],
): LaneStorage<Own & LaneRecord> {
  const posting = postedSchema.extend({ panel: anyOf<Panel>(panels, 'type') });
  const states = specs.flatMap(({ name, state }) => (state ? [[name, state.optional()] as const] : []));
  const common = z.object({
    // The one field with no default, or any object at all would pass for an empty record.
    handled: z.array(z.string()),
    wakes: z.number().default(0),
    postings: z.record(z.string(), posting).default({}),
    copies: copiesSchema.default({}),
    outbox: z.array(letterSchema).default([]),
    awaited: z.array(awaitedSchema).optional(),
    sent: z.array(z.string()).default([]),
    parts: z.object(Object.fromEntries(states)).default({}),
    replacedAt: z.number().optional(),
    owesRecovery: z.boolean().optional(),
    restoredAt: z.number().optional(),
  });
  const schema = z.intersection(own, common);
  const reader = z.object({ user: z.string(), channel: z.string() }).optional();
  const empty = (): Own & LaneRecord => schema.parse({ handled: [] });
  // Zod compiles a schema at its first use, which should not fall to somebody's question.
  schema.safeParse({ handled: [], parts: Object.fromEntries(states.map(([name]) => [name, {}])) });
  return {
    empty,
    records: new RecordKind<Own & LaneRecord>('lane', schema, kind).whenDamaged({
      reads: () => ({ ...empty(), replacedAt: Date.now(), owesRecovery: true }),
    }),
    archive: new RecordKind('panel', posting.extend({ reader })).whenDamaged({ news: false }),
  };
}
