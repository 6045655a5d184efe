import { z } from 'zod';
import { RecordKind } from '../../runtime/records.js';
import type { Services } from '../../runtime/services.js';
import { JOURNAL_KIND, journalOf } from './entry.js';

/** From `from` up to, but not including, `until`. */
export interface Period {
  from: number;
  until: number;
}

/**
 * A time for which an account of an app may lack something.
 * `expired`: it is older than the journal keeps. `unkept`: there was no journal yet. `paused`: the app was not a
 * production app. `damaged`: some of the journal was lost. `unread` and `unlisted`: Google's changelog was not read that
 * far, or no longer reaches that far.
 */
export interface Hole extends Period {
  why: 'expired' | 'unkept' | 'paused' | 'damaged' | 'unread' | 'unlisted';
}

/** For which times an app's journal is whole. It is the record of the journal's lane. */
export const coverageSchema = z.object({
  /** When it began. Unset for an app that has never been a production app. */
  since: z.number().optional(),
  /** When the app was last known to be a production app. */
  checkedAt: z.number().default(0),
  /** It has since been found not to be one. */
  isPaused: z.boolean().default(false),
  holes: z.array(z.object({ from: z.number(), until: z.number(), why: z.enum(['paused', 'damaged']) })).default([]),
});
export type Coverage = z.output<typeof coverageSchema>;

const JOURNALS = new RecordKind('lane', coverageSchema, JOURNAL_KIND);

export function readCoverage(
  { store, mail }: Pick<Services, 'store' | 'mail'>,
  app: string,
): Promise<Coverage | undefined> {
  return JOURNALS.get(store.records, journalOf(mail, app));
}

export function holesIn(coverage: Coverage | undefined): Hole[] {
  const { since = Infinity, holes = [], isPaused, checkedAt = 0 } = coverage ?? {};
  const pause: Hole[] = isPaused ? [{ from: checkedAt, until: Infinity, why: 'paused' }] : [];
  return [{ from: -Infinity, until: since, why: 'unkept' }, ...holes, ...pause];
}
