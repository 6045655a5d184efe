import { formerIds } from './channel-app.js';
import { threadLane } from './entries.js';
import type { ThreadLane } from './thread-lane.js';

/** Takes over the session that the thread had under an earlier id of its channel, if any. */
export async function inheritSession(thread: ThreadLane): Promise<void> {
  const { record, services } = thread;
  for (const former of await thread.persist(() => formerIds(services.store, thread.place.channel))) {
    const old = await thread.recordOf(threadLane(services.mail, former, thread.root));
    if (!old?.link || record.link) continue;
    record.link = old.link;
    record.generation = old.generation;
    record.memory = old.memory;
    record.talk = old.talk;
    for (const hooks of thread.registry.hooks) hooks.relinked?.(thread);
    thread.notice(
      'Slack gave this channel a new id. The thread keeps its session, but the buttons above no longer work, and whatever waited or ran here before is no longer followed. If a card was open, the next message to Arc drops its action.',
    );
  }
}
