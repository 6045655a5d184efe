import { z } from 'zod';
import { RecordKind } from '../runtime/records.js';
import type { Services } from '../runtime/services.js';
import { threadLane } from './entries.js';
import type { ThreadLane } from './thread-lane.js';

/** By a channel's id: its earlier ones, latest first. It is only read: see `ChannelIds` for what a change of id stores. */
const FORMER_IDS = new RecordKind('channel-was', z.array(z.string()));

/** The other ids that a channel's threads may be stored under. One may have begun before the news of the current id. */
export async function otherIds({ store, channelIds }: Services, channel: string): Promise<string[]> {
  const earlier = (await FORMER_IDS.get(store.records, channel)) ?? [];
  return [channelIds.current(channel), ...earlier].filter((id) => id !== channel);
}

/** Takes over the session that the thread has under another id of its channel, if any. */
export async function inheritSession(thread: ThreadLane): Promise<void> {
  const { record, services } = thread;
  for (const former of await thread.persist(() => otherIds(services, thread.place.channel))) {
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
