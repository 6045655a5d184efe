import type { EntryKinds } from '../../../runtime/entries.js';
import { defineLane } from '../../../runtime/lane-kind.js';
import { READER_KIND, readerEntry, type ReaderEntry } from '../mail.js';
import { changesChore } from './changes.js';
import { Reader, readerRecord } from './reader.js';
import { runsChore } from './runs.js';

/** A channel that is watching already keeps its place, so a feed that could not read still catches up. */
function join({ record }: Reader, { channel, principal, mark, at }: Extract<ReaderEntry, { kind: 'join' }>): void {
  if (record.watchers.length === 0) {
    const { changes, runs } = readerRecord.parse({ changes: { floor: mark } });
    record.changes = changes;
    record.runs = runs;
    record.since = at;
  }
  const others = record.watchers.filter((watcher) => watcher.channel !== channel);
  const knows = record.watchers.find((watcher) => watcher.channel === channel)?.knows ?? '';
  record.watchers = [{ channel, principal, knows }, ...others];
  record.turn = 0;
}

const entries: EntryKinds<Reader, ReaderEntry> = {
  join: { from: 'bot', apply: join },
  leave: {
    from: 'bot',
    apply({ record }, { channel }) {
      record.watchers = record.watchers.filter((watcher) => watcher.channel !== channel);
    },
  },
  'pass-on': { from: 'bot', apply: (reader, { item, toldIn }) => reader.publish(item, toldIn) },
};

export const readerLane = defineLane({
  name: READER_KIND,
  record: readerRecord,
  entries: [[readerEntry, entries]],
  panels: [],
  specs: [],
  open: (opening) => new Reader(opening, (reader) => [changesChore(reader), runsChore(reader)]),
});
