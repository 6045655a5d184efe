import { z } from 'zod';
import { RecordKind } from '../../runtime/records.js';
import { readRestores, type BlindSpot } from '../../runtime/restores.js';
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
 * production app. `damaged`: some of the journal was lost. `restored`: it lies between a backup and its restore.
 * `unread` and `unlisted`: Google's changelog was not read that
 * far, or no longer reaches that far.
 */
export interface Hole extends Period {
  why: 'expired' | 'unkept' | 'paused' | 'damaged' | 'restored' | 'unread' | 'unlisted';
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
export type Coverage = z.output<typeof coverageSchema> & { blindSpots?: BlindSpot[] };

const JOURNALS = new RecordKind('lane', coverageSchema, JOURNAL_KIND);

export async function readCoverage(
  { store, mail }: Pick<Services, 'store' | 'mail'>,
  app: string,
): Promise<Coverage | undefined> {
  const coverage = await JOURNALS.get(store.records, journalOf(mail, app));
  return coverage && { ...coverage, blindSpots: (await readRestores(store)).blindSpots };
}

export function holesIn(coverage: Coverage | undefined): Hole[] {
  const { since = Infinity, holes = [], blindSpots = [], isPaused, checkedAt = 0 } = coverage ?? {};
  const pause: Hole[] = isPaused ? [{ from: checkedAt, until: Infinity, why: 'paused' }] : [];
  const restored = blindSpots.map((spot): Hole => ({ ...spot, why: 'restored' }));
  return [{ from: -Infinity, until: since, why: 'unkept' }, ...holes, ...restored, ...pause];
}
