import { z } from 'zod';
import type { Principal } from '../../google/accounts.js';
import { DAY_MS } from '../../process/timing.js';
import { dueBy } from '../../process/wait.js';
import type { Chore } from '../../runtime/context.js';
import type { EntryKinds } from '../../runtime/entries.js';
import { defineLane } from '../../runtime/lane-kind.js';
import type { LaneRecord } from '../../runtime/lane-record.js';
import type { Lane, Loss } from '../../runtime/lane.js';
import type { Services } from '../../runtime/services.js';
import { appOwnerOf, reach } from '../../studio/app.js';
import { coverageSchema, readCoverage } from '../../studio/journal/coverage.js';
import {
  hasJournal,
  JOURNAL_KIND,
  journalLetter,
  journalOf,
  type JournalEntry,
  type JournalLetter,
} from '../../studio/journal/entry.js';
import { entriesOfUndos, entryOfRow } from '../../studio/journal/from-ledger.js';
import { fileEntries, JOURNAL_LIFE_MS } from '../../studio/journal/pages.js';
import { nameVersions } from '../../studio/journal/version-names.js';
import { readLedger, rowsBetween } from '../../studio/ledger/ledger.js';
import { undosAmong } from '../../studio/ledger/own-writes.js';
import { isPending } from '../../studio/ledger/row.js';
import { ownerEntry } from '../../studio/owner/entries.js';

const MOST_HOLES = 100;

const journalRecord = coverageSchema.extend({
  /** When it last had the app's owner look at the changelog. */
  lookedAt: z.number().default(0),
});
type Journal = Lane<z.output<typeof journalRecord> & LaneRecord>;

async function file(journal: Journal, entries: JournalEntry[], principal?: Principal): Promise<void> {
  // A version may be deleted long before its entry is.
  if (principal) await nameVersions(reach(journal, journal.id, principal, 'background'), entries);
  await fileEntries({ lane: journal, records: journal.lease.records, app: journal.id }, entries);
}

/** Takes in all that the ledger has decided so far. Its owner sends whatever it decides later. */
async function carryIn(journal: Journal): Promise<void> {
  const isShared = !journal.services.google.grants;
  const app = reach(journal, journal.id, 'shared');
  const ledger = await readLedger(app);
  const rows = (await rowsBetween(app, ledger, -1)).filter((row) => !isPending(row));
  const entries = [
    ...rows.map((row) => entryOfRow(row, ledger, isShared)),
    ...entriesOfUndos(undosAmong(ledger.writes)),
  ];
  await file(journal, entries, isShared ? 'shared' : undefined);
}

function noteHole({ record }: Journal, from: number, why: 'paused' | 'damaged'): void {
  const holes = [...record.holes, { from, until: Date.now(), why }];
  record.holes = holes.slice(-MOST_HOLES);
  // It must not seem whole where a hole was dropped.
  record.since = holes.at(-MOST_HOLES - 1)?.until ?? record.since;
}

/** Begins, pauses or resumes the journal, as the app's settings call for. */
async function followSettings(journal: Journal): Promise<void> {
  const { record, services, id } = journal;
  const now = Date.now();
  if (!hasJournal(journal, id) || !services.settings.apps.includes(id)) {
    record.isPaused = record.since !== undefined;
    return;
  }
  if (record.since === undefined || record.isPaused) {
    await carryIn(journal);
    if (record.isPaused) noteHole(journal, record.checkedAt, 'paused');
    record.since ??= now;
    record.lookedAt = now;
  }
  record.isPaused = false;
  record.checkedAt = now;
}

/** Nothing else wakes the owner of a quiet app. Nobody's own sign-in is used for this. */
async function lookDaily(journal: Journal): Promise<void> {
  const { record, services, id } = journal;
  const since = record.lookedAt;
  await followSettings(journal);
  record.lookedAt = Date.now();
  if (!record.isPaused && !services.google.grants)
    journal.post(ownerEntry, appOwnerOf(journal, id), { kind: 'look', principal: 'shared', since });
}

function chores(journal: Journal): Chore[] {
  const { since, isPaused, lookedAt } = journal.record;
  if (since === undefined || isPaused) return [];
  return [{ key: 'look', dueAt: dueBy(lookedAt + DAY_MS, DAY_MS), run: () => lookDaily(journal) }];
}

/** The pages do not depend on the record. Only the knowledge that they are whole is lost with it. */
async function recover(journal: Journal, loss: Loss): Promise<void> {
  if (loss === 'published') return;
  if (loss === 'entry' && journal.record.since !== undefined) {
    noteHole(journal, journal.record.checkedAt - DAY_MS, 'damaged');
    await carryIn(journal);
  }
  await followSettings(journal);
  // Editors hear of a vanished store anyway.
  if (loss !== 'store')
    await journal.tellEditors(
      (app) =>
        `⚠️ Part of the bot’s journal of ${app} was damaged, and has been set aside. An export says for which time it may lack something. The app itself is untouched.`,
    );
}

const entries: EntryKinds<Journal, JournalLetter> = {
  note: {
    from: 'bot',
    async apply(journal, letter) {
      await file(journal, letter.entries, letter.principal);
      await followSettings(journal);
    },
  },
  started: { from: 'bot', apply: followSettings },
};

/** The one writer of an app's journal. Its id is the app's name. */
export const journalLane = defineLane({
  name: JOURNAL_KIND,
  record: journalRecord,
  entries: [[journalLetter, entries]],
  chores,
  recover,
  // The notes that came with a backup are true, and nothing else has them.
  restored: async () => undefined,
  lifeMs: ({ record }) => (record.since === undefined ? 0 : JOURNAL_LIFE_MS + DAY_MS),
});

/** A journal begins when its app becomes a production app, and not only once something happens to that app. */
export async function startJournals(services: Services): Promise<void> {
  const { settings, policy, mail } = services;
  for (const app of settings.apps) {
    const coverage = await readCoverage(services, app);
    if (policy.app(app).production || (coverage && !coverage.isPaused))
      await mail.send(journalLetter, journalOf(mail, app), crypto.randomUUID(), { kind: 'started' });
  }
}
