import type { Place, WholePage } from '../../google/change-feed.js';
import { isTooLarge } from '../../google/error.js';
import { lastSegment } from '../../google/names.js';
import type { Changelog } from '../../google/studio.js';
import type { App } from '../app.js';
import { versionsAddedBy } from '../ledger/change.js';
import { lowestOf, MOST_ENTRIES, takeIn, wholePagesOf } from '../ledger/changelog.js';
import { noteRead, type Gap } from '../ledger/ledger.js';
import { bySequence, type Row } from '../ledger/row.js';
import { takeChanges } from './deployments.js';
import { noteGone } from './gone.js';
import type { Owner } from './owner.js';

// A gap is read from its newest entry back. Each page is stored with the place of the next, so a 429 or a restart costs
// a page at most. Whoever reads a page only ever lowers the gap's top, so two who read one gap take each entry once.

/** Runs a change of the ledger under the owner's `withLedger`, unless the caller holds that already. */
export type Lock = <T>(work: () => Promise<T>) => Promise<T>;

export const holds = ({ after, upTo }: Gap, { sequenceNumber }: Changelog): boolean =>
  sequenceNumber > after && sequenceNumber <= upTo;

function close({ record: { ledger } }: Owner, gap: Gap): void {
  ledger.isUnreviewed = true;
  ledger.gaps = ledger.gaps.filter((each) => each !== gap);
}

/** Gives up what is left of a gap. Receipts and feeds say so, and an Undo across it reads it for itself. */
function skip(owner: Owner, gap: Gap, why: 'many' | 'large'): void {
  const { ledger } = owner.record;
  if (!ledger.gaps.includes(gap)) return;
  close(owner, gap);
  ledger.floor = Math.max(ledger.floor, gap.upTo);
  ledger.wholeAfter = Math.max(ledger.wholeAfter, gap.upTo);
  if (why === 'large') ledger.blockedAt = gap.upTo;
  owner.log.warn(
    { app: owner.id, before: gap.upTo + 1 },
    why === 'many'
      ? 'the changelog held more than the bot reads at once; older entries are skipped'
      : 'a changelog entry is too large to list; it and older entries are skipped',
  );
  owner.attest({ kind: 'changes', user: '', outcome: 'skipped' });
}

/** Adds a page that begins at or above the gap's top to the ledger, as pending rows. The gap goes on at `next`. */
export async function takePage(
  owner: Owner,
  app: App,
  gap: Gap,
  { page, next }: { page: WholePage; next: Place | undefined },
  lock: Lock,
): Promise<void> {
  const { ledger } = owner.record;
  const { place } = gap;
  const found = await takeIn(app, { ...page, changelogs: page.changelogs.filter((entry) => holds(gap, entry)) });
  await lock(async () => {
    if (!ledger.gaps.includes(gap)) return;
    const entries = page.changelogs.filter((entry) => holds(gap, entry));
    const deleted = entries.filter((entry) => versionsAddedBy(entry) < 0).map(({ resource }) => lastSegment(resource));
    await noteGone(owner, app, deleted);

    const source = { kind: 'pending', seenAt: Date.now() } as const;
    const changes = found.filter(({ sequence }) => sequence <= gap.upTo);
    ledger.rows = [...ledger.rows, ...changes.map((change): Row => ({ ...change, source }))].toSorted(bySequence);
    noteRead(
      ledger,
      entries.map((entry) => entry.sequenceNumber),
    );
    takeChanges(owner, changes);
    if (next && (entries.length > 0 || gap.place === place)) gap.place = next;
    gap.count += entries.length;
    gap.upTo = Math.min(gap.upTo, lowestOf(page) - 1);
    if (!next || gap.upTo <= gap.after) close(owner, gap);
    else if (gap.count >= MOST_ENTRIES) skip(owner, gap, 'many');
  });
}

/** Reads one more page of a gap. */
export async function readOn(owner: Owner, app: App, gap: Gap, lock: Lock): Promise<void> {
  const { place, upTo, after } = gap;
  try {
    for await (const page of wholePagesOf(app, owner.record.ledger.life.base, place, upTo - after)) {
      const next = page.nextPageToken ? { upTo: place.upTo, token: page.nextPageToken } : undefined;
      return await takePage(owner, app, gap, { page, next }, lock);
    }
  } catch (error) {
    // Google ignores `fields`, so there is no token that leads past this entry.
    if (!isTooLarge(error)) throw error;
    await lock(async () => skip(owner, gap, 'large'));
  }
}
