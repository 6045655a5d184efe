import { dropUnfinished, type Missed } from '../../../runtime/catch-up.js';
import type { Lane } from '../../../runtime/lane.js';
import { unwrap } from '../../../runtime/migrations/index.js';
import type { Stored } from '../../../store/store.js';
import { readerEntry, watchEntry, WATCHERS } from '../mail.js';
import type { FeedReader } from './feed-reader.js';

const MOST_WATCHES = 1_000;

/** Each watch still knows its setter, and joins again. */
export async function recoverReader(reader: Lane): Promise<void> {
  const { store, mail } = reader.services;
  const watches = await reader.persist(() => WATCHERS.read(store, reader.id, MOST_WATCHES));
  for (const { lane } of watches)
    await reader.persist(() => mail.send(watchEntry, lane, crypto.randomUUID(), { kind: 'rejoin' }));
  // A watch from an earlier release is on that board only after its next digest.
  if (watches.length === 0)
    await reader.tellEditors(
      (app) =>
        `⚠️ The bot’s record of which channels follow ${app} was damaged. Type /arc watch again in each of them.`,
    );
}

/** Whatever happened before a restore has been told. Changes are left out where they are reported. */
export async function readerRestored(reader: FeedReader, { until, entries }: Missed): Promise<void> {
  const { record } = reader;
  const isNews = ({ value }: Stored): boolean => readerEntry.safeParse(unwrap(value).value).data?.kind === 'pass-on';
  await dropUnfinished(reader, { entries: entries.filter(isNews) });
  record.changes.open = [];
  record.since &&= until;
  // So the next look is like the first, which reports no run from before `since`.
  record.runs.after = undefined;
}
