import type { Changelog } from '../../../google/studio.js';
import { backoffMs, sleep } from '../../../process/wait.js';
import { decideAll, type Evidence } from '../../../studio/ledger/attribution.js';
import { describeEntry } from '../../../studio/ledger/change.js';
import { markOf } from '../../../studio/ledger/changelog.js';
import { bySequence, type Row } from '../../../studio/ledger/row.js';
import type { Signature } from '../../../studio/ledger/work.js';
import type { Run } from './run.js';
import { descriptionOf } from './sight.js';

// The changelog, read and judged by the ledger's own code.

const PAGE_ENTRIES = 20;

/** A row of the ledger, with the entry that it came from. */
export type Entry = Row & { entry: Changelog };

export interface Listed {
  /** Those that changed something, oldest first. */
  entries: Entry[];
  isNewestFirst: boolean;
}

/** The ledger wants to know who asked, and in which thread. */
export const SIGNATURE: Signature = {
  id: 'doctor',
  reference: 'doctor',
  where: { lane: '', channel: '', root: '', session: '' },
  asker: { id: '', name: 'doctor' },
};

export async function readMark({ changes, app }: Run): Promise<number> {
  return markOf(await changes.newest(app));
}

export async function entriesAfter({ changes, app, signal }: Run, mark: number): Promise<Listed> {
  const all: Changelog[] = [];
  for await (const { changelogs } of changes.whole(app, {}, signal, PAGE_ENTRIES)) {
    all.push(...changelogs);
    if (changelogs.some(({ sequenceNumber }) => sequenceNumber <= mark)) break;
  }
  const entries = all.flatMap((entry): Entry[] => {
    const change = entry.sequenceNumber > mark ? describeEntry(app, entry)?.change : undefined;
    return change ? [{ ...change, entry, source: { kind: 'pending', seenAt: Date.now() } }] : [];
  });
  const isNewestFirst = all.length < 2 || (all[0]?.sequenceNumber ?? 0) > (all.at(-1)?.sequenceNumber ?? 0);
  return { entries: entries.toSorted(bySequence), isNewestFirst };
}

/** Reads until a wanted entry is listed, or for `longestMs`. `waitedMs` is 0 if the first read had it. */
export async function awaitEntry(
  run: Run,
  mark: number,
  longestMs: number,
  wants: (entry: Entry) => boolean,
): Promise<Listed & { found?: Entry; waitedMs: number }> {
  const since = performance.now();
  for (let looks = 0; ; looks++) {
    const waitedMs = looks && performance.now() - since;
    const listed = await entriesAfter(run, mark);
    const found = listed.entries.find(wants);
    if (found || !listed.isNewestFirst || waitedMs >= longestMs) return { ...listed, found, waitedMs };
    await sleep(backoffMs(looks, run.timing.retryMs, run.timing.pollMs), run.stop);
  }
}

export function addsWord({ path, entry }: Entry, word: string): boolean {
  const has = (app: unknown): boolean => descriptionOf(app).includes(word);
  return path === '' && has(entry.newResource) && !has(entry.originalResource);
}

/** Gives each entry the source that the ledger would. */
export async function attribute(
  { identities, timing }: Run,
  rows: Entry[],
  { works = [], writes = [] }: Partial<Pick<Evidence, 'works' | 'writes'>>,
): Promise<void> {
  const rest = { lockCalls: [], arcAuthors: [], readAt: Infinity, now: Date.now() };
  await decideAll(rows, { works, writes, rows, identities, timing, ...rest });
}

/** Whether the changelog shows somebody else at work on this resource. */
export function isOthers(entries: Entry[], path: string): boolean {
  return entries.some((each) => each.path === path && each.source.kind === 'elsewhere');
}
