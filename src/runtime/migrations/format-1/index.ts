import { withCurrentReply, type ReadRecord } from './current-reply.js';
import { migratePosting } from './panels.js';
import type { Json, Posting, Thread } from './shapes.js';
import { migrateThread } from './thread.js';

function channelOf(lane: string): string {
  return lane.split(':')[2] ?? '';
}

/** Only a thread's record needs another, and it names its own format. */
export async function gatherForFormat1(name: string, stored: unknown, id: string, read: ReadRecord): Promise<unknown> {
  const thread = stored as Thread | null;
  return name === 'thread' && thread?.format === 1 ? withCurrentReply(thread, channelOf(id), read) : stored;
}

/** The board of waiting cards had one title for a whole thread, and no names. */
function withCards(item: Json & { askers?: string[] }): Json {
  const { guardsAction, askers = [] } = item;
  return {
    ...item,
    cards: [...new Set(askers)].map((id) => ({ title: '', asker: { id, name: '' }, guardsAction, barred: [] })),
  };
}

/** Entries, desks, the other boards and the small records kept their shape. */
export function fromFormat1(name: string, value: unknown, id: string): unknown {
  if (name === 'thread') return migrateThread(value as Thread, channelOf(id), id.split(':')[3] ?? '');
  if (name === 'approvals') return withCards(value as Json & { askers?: string[] });
  return name === 'panel' ? migratePosting(value as Posting) : value;
}
