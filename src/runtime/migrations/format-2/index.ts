import { migratePosting, migrateWaiting } from './panels.js';
import { isObject, laneBeside, objectIn, partsOfLane, type Json, type LaneRecord, type Posting } from './shapes.js';
import { migrateThread } from './thread.js';
import { migrateSmallValues, migrateWork } from './values.js';
import { migrateEntry, migrateOwner } from './writes.js';

/** A copy that was still to be mailed becomes a letter, under the id that it would have had. */
function withCommonFields({ postings = {}, copies = {}, outbox = [], ...record }: LaneRecord, lane: string): Json {
  const { channel, id } = partsOfLane(lane);
  const letters = Object.entries(copies)
    .filter(([, copy]) => copy.unsent)
    .map(([key, copy]) => ({
      id: `${key.split('/').at(-1)}:${String(copy.version)}`,
      lane: laneBeside(lane, 'copy', copy.channel, `${channel}-${id}`),
      entry: { kind: 'copy', from: lane, key, messages: copy.unsent },
      about: key,
    }));
  const panels = Object.entries(postings).map(([key, posting]) => [key, migratePosting(posting)]);
  return { ...record, copies, postings: Object.fromEntries(panels), outbox: [...outbox, ...letters] };
}

/** Of the last order only its news was kept, which tells who typed it and when. */
function migrateSwitch({ done, ...record }: LaneRecord): LaneRecord {
  if (!isObject(done)) return record;
  const { event, by, at } = objectIn(done.news);
  const cause = { by, at, principal: 'shared', channel: '' };
  return {
    ...record,
    deskId: done.id,
    latest: { kind: event === 'frozen' ? 'freeze' : 'unfreeze', id: done.id, offer: done.offer, cause },
  };
}

function migrateFeed(record: LaneRecord, lane: string): LaneRecord {
  const { id: app } = partsOfLane(lane);
  const outbox = record.outbox?.map(({ channel, ...letter }) => ({
    ...letter,
    lane: laneBeside(lane, 'watch', channel, app),
  }));
  return { ...record, outbox };
}

/** News of a freeze that the desk has begun to post needs no second post from its entry. */
function migrateDesk(record: LaneRecord, lane: string): LaneRecord {
  const orderId = record.rootId && /^freeze-(.*)/.exec(partsOfLane(lane).id)?.[1];
  return { ...record, hasPosted: !!record.rootId, ...(orderId ? { handled: [orderId] } : {}) };
}

const LANES: Record<string, (record: LaneRecord, lane: string) => LaneRecord> = {
  thread: migrateThread,
  app: migrateOwner,
  freeze: migrateSwitch,
  feed: migrateFeed,
  desk: migrateDesk,
};

function reshape(name: string, value: Json, id: string): Json {
  // A lane's id begins with its kind, which tells the lane `freeze` from the record of that name.
  if (id.startsWith(`${name}:`)) return withCommonFields(LANES[name]?.(value, id) ?? value, id);
  if (name === 'entry') return migrateEntry(value);
  if (name === 'panel') return migratePosting(value as Posting);
  if (name === 'approvals') return migrateWaiting(value);
  return name === 'app-writers' ? migrateWork(value) : value;
}

/** Format 3 has one outbox for all lanes and one shape for all confirmed writes, and holds no leftover of format 1. */
export function fromFormat2(name: string, value: unknown, id: string): unknown {
  return migrateSmallValues(isObject(value) ? reshape(name, value, id) : value);
}
