import { Refused } from '../runtime/action.js';
import type { LaneContext } from '../runtime/context.js';
import { defineSpec } from '../runtime/spec.js';
import { refusalOf } from '../slack/error.js';
import { contentOf, type Content } from '../slack/events/content.js';
import { say } from '../ui/answers.js';
import { withNames } from './typed-text.js';

const SPEC = defineSpec({ name: 'current-words', uses: ['chat'] });

/** A message of the lane's thread or channel as it reads now, for a button that kept its words. Throws `Refused` if it is gone. */
export async function currentContent(lane: LaneContext, ts: string): Promise<Content> {
  const around = { oldest: (Number(ts) - 1).toFixed(6), latest: (Number(ts) + 1).toFixed(6) };
  const near = await lane
    .part(SPEC)
    .services.chat.history({ ...lane.place, root: lane.place.root ?? ts }, around, lane.signal)
    .catch((error: unknown) => {
      // A first message that had no reply takes its thread with it.
      if (refusalOf(error) === 'thread_not_found') return [];
      throw error;
    });
  const message = near.find((each) => each.ts === ts && !('subtype' in each && each.subtype === 'tombstone'));
  if (!message) throw new Refused(say('That message has been deleted, so nothing was sent to Arc.'));
  const content = contentOf(message);
  return { ...content, text: await withNames(lane, content.text) };
}
