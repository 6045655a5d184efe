import type { z } from 'zod';
import type { Audience } from '../slack/audience.js';
import type { Message } from '../slack/message.js';
import type { answerEntry } from './deferred-answers.js';
import type { AnyEntry, EntryKinds } from './entries.js';
import type { Lane } from './lane.js';

/** Where the sender of an entry is looking. */
export function senderOf(lane: Lane, entry: AnyEntry): Audience {
  const { kind, user, channel, ts, inThread, responseUrl, receivedAt, isAway } = entry;
  const audience = lane.audienceOf({ by: { id: user }, channel, at: isAway ? undefined : (receivedAt ?? Date.now()) });
  if (inThread) return { ...audience, root: inThread, isInThread: true };
  // Their own message, or the one whose button they pressed, may be the reply that the lane does not know of.
  const isInThread = ts ? ts !== audience.root : audience.isInThread || (kind === 'click' && !responseUrl);
  return { ...audience, isInThread: !!audience.root && isInThread, responseUrl, replaces: kind === 'click' };
}

export async function giveAnswer(lane: Lane, audience: Audience, answer: Message): Promise<void> {
  await lane.whisper(audience, answer).catch((error: unknown) => {
    lane.signal.throwIfAborted();
    lane.log.warn({ err: error }, 'a private answer could not be given');
  });
}

export const deferredAnswers: EntryKinds<Lane, z.output<typeof answerEntry>> = {
  answer: { from: 'bot', apply: (lane, { audience, message }) => giveAnswer(lane, audience, message) },
};
