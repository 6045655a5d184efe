import { z } from 'zod';
import type { EntryKinds } from '../../runtime/entries.js';
import { defineLane } from '../../runtime/lane-kind.js';
import type { Lane } from '../../runtime/lane.js';
import { JOURNAL_KIND, journalLetter, type JournalLetter } from './entry.js';
import { fileEntries, JOURNAL_LIFE_MS } from './pages.js';

const entries: EntryKinds<Lane, JournalLetter> = {
  note: {
    from: 'bot',
    apply: (lane, letter) => fileEntries({ lane, records: lane.lease.records, app: lane.id }, letter.entries),
  },
  started: { from: 'bot', apply: () => undefined },
};

/** The one writer of an app's journal. Its id is the app's name. */
export const journalLane = defineLane({
  name: JOURNAL_KIND,
  record: z.object({}),
  entries: [[journalLetter, entries]],
  lifeMs: () => JOURNAL_LIFE_MS,
});
