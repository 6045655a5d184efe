import type { Action } from '../runtime/action.js';
import type { Lane } from '../runtime/lane.js';
import type { Services } from '../runtime/services.js';
import { withBotUser } from '../slack/events/addressee.js';
import { decodeText } from '../slack/events/message-text.js';
import type { Message } from '../slack/message.js';
import { noteStop } from '../studio/gate/stops.js';
import { say } from '../ui/answers.js';
import { plural } from '../ui/blocks.js';
import { OUTLASTING, RUNNING } from './boards.js';
import { threadEntry } from './entries.js';
import { isSureStop, stopIn } from './stop-words.js';

const MOST_THREADS = 1_000;

/** A stop is noted for the gate as it arrives. That touches only the person's own writes, and so needs no look-up. */
export async function noteStopEverywhere({ store, chat }: Services, user: string, text: string): Promise<void> {
  if (text.length > 100) return;
  const typed = decodeText(withBotUser(text, chat.identity), chat.identity.botUserId);
  if (isSureStop(stopIn(typed))) await noteStop(store, user);
}

/** Outside a thread, "cancel" or "stop, wrong app" is a stop only while the person has something that it could mean. */
export async function hasAnythingToStop(lane: Lane, user: string): Promise<boolean> {
  const threads = await Promise.all([RUNNING, OUTLASTING].map((board) => board.read(lane.services.store, user, 1)));
  return threads.flat().length > 0;
}

/** Stops a person's own work in every thread. */
export function stoppingEverywhere(lane: Lane, user: string): Action {
  return { may: 'use', anyApp: true, run: () => stopEverywhere(lane, user) };
}

async function stopEverywhere(lane: Lane, user: string): Promise<Message> {
  const { store, mail } = lane.services;
  const running = await RUNNING.read(store, user, MOST_THREADS);
  for (const { lane: target, channel } of running)
    await mail.send(threadEntry, target, lane.name, { kind: 'stop', native: false, user, channel });
  const what =
    running.length > 0
      ? `Stopping your work in ${plural(running.length, 'thread')}.`
      : 'You have nothing running. A request of yours that is still on its way to Arc is stopped too.';
  return say(`${what} Any open card stays open until you press its Withdraw.`);
}
