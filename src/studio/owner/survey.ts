import { isDeepStrictEqual } from 'node:util';
import { hasBodies } from '../../google/change-feed.js';
import { isTooLarge } from '../../google/error.js';
import type { Changelog, ChangelogPage } from '../../google/studio.js';
import { HOUR_MS } from '../../process/timing.js';
import type { App } from '../app.js';
import {
  lowestOf,
  markOf,
  MOST_ENTRIES,
  needsBodies,
  newestOf,
  pagesOf,
  placeOf,
  type Newest,
} from '../ledger/changelog.js';
import { hasRead, isInGap, type Gap, type Ledger } from '../ledger/ledger.js';
import { storeLife } from '../ledger/life.js';
import { CLOCK_SLACK_MS } from '../ledger/span.js';
import { holds, takePage, type Lock } from './intake.js';
import type { Owner } from './owner.js';

// A survey lists the newest entries without their bodies, and notes what the ledger lacks as gaps.

const MOST_BASES = 10;

/** The lowest entry that may yet be listed late. Where the numbers leave none out, none can be. */
function depthOf({ record: { ledger, look } }: Owner): number {
  const depth = Math.max(ledger.floor, look.depth ?? Infinity, ledger.from ?? Infinity);
  const open = ledger.gaps.reduce((sum, { after, upTo }) => sum + Math.max(0, upTo - Math.max(after, depth)), 0);
  return ledger.known.filter((each) => each > depth).length + open < ledger.cursor - depth ? depth : Infinity;
}

/** The newest page's entries, and older ones until one is `farEnough`. */
async function listBack(app: App, newest: Newest, farEnough: (entry: Changelog) => boolean): Promise<Changelog[]> {
  const listed: Changelog[] = [];
  try {
    for await (const { changelogs } of pagesOf(app, newest)) {
      listed.push(...changelogs.map((each) => ({ ...each, originalResource: undefined, newResource: undefined })));
      if (changelogs.some(farEnough) || listed.length >= MOST_ENTRIES) break;
    }
  } catch (error) {
    if (!isTooLarge(error)) throw error;
  }
  return listed;
}

/** Nothing that was unread of the earlier app can be read now, and its versions and deployments have gone with it. */
function beginLife(owner: Owner, base: number): void {
  const { ledger, versions } = owner.record;
  ledger.life = { base };
  ledger.bases = [...ledger.bases, base].slice(-MOST_BASES);
  if (ledger.from === undefined) return;
  Object.assign(ledger, { cursor: base, floor: base, known: [], gaps: [] } satisfies Partial<Ledger>);
  Object.assign(versions, { count: undefined, previous: {}, movedAt: {}, deployed: [], dueAt: Date.now() });
  owner.log.warn({ app: owner.id }, 'the app was deleted and made again');
}

/** `from` is the entry after which some work needs the changelog accounted for. */
function newGaps(ledger: Ledger, listed: Changelog[], top: number, from: number): Gap[] {
  const gap = (after: number, upTo: number): Gap => {
    const inside = listed.filter(({ sequenceNumber }) => sequenceNumber > after && sequenceNumber <= upTo);
    return { after, upTo, count: 0, place: placeOf(inside.length > 0 ? inside : listed.slice(-1)) };
  };
  const [begun, cursor] = ledger.from === undefined ? [top, top] : [ledger.from, ledger.cursor];
  const late = [...new Set(listed.map((entry) => entry.sequenceNumber))].filter(
    (each) => each > begun && each <= cursor && !hasRead(ledger, each) && !isInGap(ledger, each),
  );
  return [gap(cursor, top), ...late.map((each) => gap(each - 1, each)), gap(from, begun)].filter(
    ({ after, upTo }) => upTo > after,
  );
}

/** Takes what of a gap the newest page shows well enough: all of it where Google sent the bodies unasked. */
async function takeListed(owner: Owner, app: App, gap: Gap, newest: ChangelogPage): Promise<void> {
  const isWhole = hasBodies(newest);
  const end = isWhole ? -1 : newest.changelogs.findIndex((entry) => holds(gap, entry) && needsBodies(entry));
  const page = { changelogs: end < 0 ? newest.changelogs : newest.changelogs.slice(0, end) };
  if (lowestOf(page) > gap.upTo) return;
  // The page's own token has no time in it, and so could lead into the changelog of an app that is made again.
  const next = end >= 0 ? gap.place : newest.nextPageToken ? placeOf(page.changelogs.slice(-1)) : undefined;
  await takePage(owner, app, gap, { page, next }, (work) => work());
}

async function noteLife(
  { record: { ledger, look } }: Owner,
  app: App,
  listed: Changelog[],
  stored: Newest['stored'],
): Promise<void> {
  const top = listed.find(({ sequenceNumber }) => sequenceNumber === ledger.cursor);
  if (top) ledger.life.witness = { sequence: top.sequenceNumber, createTime: top.createTime };
  // It would expire under an app that is watched and never changes.
  if (isDeepStrictEqual(stored, ledger.life) && Math.abs(Date.now() - look.lifeStoredAt) < 24 * HOUR_MS) return;
  await storeLife(app, ledger.life);
  look.lifeStoredAt = Date.now();
}

/** Notes what is new in the changelog. Rejects if that cannot be read. */
export async function survey(owner: Owner, app: App, lock: Lock): Promise<void> {
  const { ledger, look } = owner.record;
  const { back } = look;
  const newest = await newestOf(app);
  const { base } = newest;
  if (base < ledger.life.base) {
    await storeLife(app, ledger.life);
    return survey(owner, app, lock);
  }
  const since = (back?.since ?? Infinity) + app.google.clock.offsetMs - CLOCK_SLACK_MS;
  const isSince = ({ createTime }: Changelog): boolean => Date.parse(createTime) >= since;
  const depth = base === ledger.life.base ? depthOf(owner) : Infinity;
  const listed = await listBack(app, newest, (entry) => entry.sequenceNumber <= depth + 1 && !isSince(entry));

  return lock(async () => {
    if (base < ledger.life.base) return;
    if (base > ledger.life.base) beginLife(owner, base);
    const top = Math.max(base, markOf(newest));
    const asked = Math.min(back?.mark ?? Infinity, lowestOf({ changelogs: listed.filter(isSince) }) - 1);
    const from = Math.max(base, Math.min(asked, top));
    const gaps = newGaps(ledger, listed, top, asked === Infinity ? Infinity : from);
    ledger.gaps = [...ledger.gaps, ...gaps].toSorted((a, b) => b.upTo - a.upTo);
    ledger.from = Math.min(ledger.from ?? top, ...gaps.map(({ after }) => after));
    ledger.cursor = Math.max(ledger.cursor, top);
    look.beganAt ??= Date.now();
    if (look.back === back) look.back = undefined;
    await noteLife(owner, app, listed, newest.stored);
    for (const gap of gaps) await takeListed(owner, app, gap, newest);
  });
}
