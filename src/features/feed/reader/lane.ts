import { WATCH_LIFE_MS } from '../../../conversation/boards.js';
import type { EntryKinds } from '../../../runtime/entries.js';
import { defineLane } from '../../../runtime/lane-kind.js';
import { READER_KIND, readerEntry, type ReaderEntry } from '../mail.js';
import { changesChore } from './changes.js';
import { FeedReader, readerRecord } from './feed-reader.js';
import { readerRestored, recoverReader } from './recover.js';
import { runsChore } from './runs.js';

/** A channel that is watching already keeps its place, so a feed that could not read still catches up. */
function join({ record }: FeedReader, { channel, principal, mark, at }: Extract<ReaderEntry, { kind: 'join' }>): void {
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

const entries: EntryKinds<FeedReader, ReaderEntry> = {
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
  class: FeedReader,
  record: readerRecord,
  recover: recoverReader,
  restored: readerRestored,
  entries: [[readerEntry, entries]],
  // An app that nobody has watched leaves no record.
  lifeMs: ({ record }) => (record.since > 0 ? WATCH_LIFE_MS : 0),
  chores: (reader) => [
    ...(reader.record.watchers.length > 0 ? [changesChore(reader), runsChore(reader)] : []),
    ...reader.troubleChores(),
  ],
});
