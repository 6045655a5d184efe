import type { Current, Posting, Thread } from './shapes.js';

export type ReadRecord = (key: string) => Promise<unknown>;

const NO_LISTS = { tools: [], touched: [], artifacts: [], cards: [], questions: [], pending: [], payloads: [] };
const NOTHING_SAID = { ...NO_LISTS, consoleCards: [], text: '', cursor: 0, heard: false, missed: false };

/** A new reply, which shows what became of a request whose own reply has expired. */
function standIn({ link, lastAskedAt }: Thread, { request }: Current, id: string): Posting {
  const app = { name: link?.app, label: link?.app.split('/').at(-1) };
  const startedAt = lastAskedAt ?? 0;
  const reply = { asker: request.asker ?? request.by, app, turn: NOTHING_SAID, notes: [], waiting: 0, suggestions: [] };
  return {
    panel: { ...reply, type: 'reply', id, phase: 'working', startedAt },
    slots: [],
    leftovers: [],
    form: 'rich',
    createdAt: startedAt,
    clean: false,
  };
}

/**
 * Format 1 moved a reply out of the thread's record as soon as it looked finished, as a stopped one does while Arc is
 * still at work. Format 2 keeps the turn's state in the reply, so the reply has to come back before both are migrated.
 */
export async function withCurrentReply(old: Thread, channel: string, read: ReadRecord): Promise<Thread> {
  const { current } = old;
  const postings = old.postings ?? {};
  const id = current?.replyId;
  if (!current || !id || postings[id]) return old;
  const archived = (await read(`panel:${channel}:${id}`)) as Posting | undefined;
  // It was kept for an hour only. A request that was stopped unsent, or is fully dealt with, needs nothing more.
  if (!archived && ['preparing', 'concluded'].includes(current.stage)) return { ...old, current: undefined };
  // As not clean, it passes through the writer, which takes it out of the record again once it has ended.
  const posting = archived ? { ...archived, clean: false } : standIn(old, current, id);
  return { ...old, postings: { ...postings, [id]: posting } };
}
