import { BOT_ERROR } from '../view/answers.js';
import type { Message } from '../view/blocks.js';
import { within } from '../wait.js';
import type { Entry } from './entry.js';
import { Refused } from './gate.js';
import type { Lane } from './lane.js';

const HANDLED_KEPT = 100;
/** How long a Stop lets earlier entries get into the queue, so that it drops them too. */
const STOP_GRACE_MS = 50;

export interface Handler<E extends Entry> {
  /** Resolves to a private answer, if there is one. Whatever it changes, it changes after its last wait. */
  handle(entry: E): Promise<Message | undefined>;
  bypassesOrder(entry: E): boolean;
}

async function answerOf<E extends Entry>(lane: Lane, handler: Handler<E>, entry: E): Promise<Message | undefined> {
  try {
    return await handler.handle(entry);
  } catch (error) {
    if (error instanceof Refused) return error.answer;
    lane.signal.throwIfAborted();
    lane.log.error({ err: error, kind: entry.kind }, 'an entry could not be handled');
    return BOT_ERROR;
  }
}

async function finish(lane: Lane, id: string, entry: Entry, answer: Message | undefined): Promise<void> {
  const { record, place } = lane;
  // An entry with an answer stays in the inbox until that is given, so a crash does not swallow the reason.
  if (answer && 'user' in entry) {
    const hasReplies = entry.kind !== 'message' || entry.ts !== place.root;
    await lane.whisper({ ...entry, root: hasReplies ? place.root : undefined }, answer).catch((error: unknown) => {
      lane.signal.throwIfAborted();
      lane.log.warn({ err: error }, 'a private answer could not be given');
    });
  }
  record.handled = [...record.handled, id].slice(-HANDLED_KEPT);
  await lane.save();
  await lane.persist(() => lane.lease.remove(id));
}

/** Handles a lane's entries in order, as they come, until its inbox is empty and its tasks have ended. */
export async function drain<E extends Entry>(lane: Lane, handler: Handler<E>): Promise<void> {
  const taken = new Set<string>();
  let order: Promise<unknown> = Promise.resolve();
  let mayHaveMore = true;
  lane.lease.onEntry(() => {
    mayHaveMore = true;
    lane.quieter.ring();
  });

  function take(id: string, entry: E): void {
    taken.add(id);
    if (lane.record.handled.includes(id)) return lane.spawn('entry', () => lane.persist(() => lane.lease.remove(id)));
    const bypasses = handler.bypassesOrder(entry);
    const answered = (bypasses ? within(STOP_GRACE_MS, order) : order).then(() => answerOf(lane, handler, entry));
    const settled = answered.catch(() => undefined);
    if (!bypasses) order = settled;
    return lane.spawn('entry', async () => finish(lane, id, entry, await answered));
  }

  try {
    for (;;) {
      if (mayHaveMore) {
        mayHaveMore = false;
        const stored = await lane.persist(() => lane.services.store.inbox.list(lane.lease.lane));
        for (const { id, value } of stored) if (!taken.has(id)) take(id, value as E);
      } else if (lane.tasks.size > 0) {
        await lane.quieter.wait(lane.signal);
      } else {
        return;
      }
    }
  } finally {
    // A write that is on its way should land before another process takes over.
    await Promise.all(lane.tasks);
  }
}
