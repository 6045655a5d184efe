import { z } from 'zod';
import { HOUR_MS } from '../process/timing.js';
import type { Action } from '../runtime/action.js';
import type { Lane } from '../runtime/lane.js';
import { RecordKind } from '../runtime/records.js';
import type { Services } from '../runtime/services.js';
import { withBotUser } from '../slack/events/addressee.js';
import { decodeText } from '../slack/events/message-text.js';
import type { Message } from '../slack/message.js';
import { say } from '../ui/answers.js';
import { plural } from '../ui/blocks.js';
import { OUTLASTING, RUNNING } from './boards.js';
import { threadEntry } from './entries.js';
import type { Request } from './request.js';
import { isStopWithMore, meansStop } from './stop-words.js';
import { bareWords } from './typed-text.js';

const MOST_THREADS = 1_000;

/** When a person last said stop outside any thread, by person. */
const LAST_STOPS = new RecordKind('stopped', z.number());

/**
 * A request that is still on its way to a thread is on no board, so the stop is noted as it arrives and each request
 * looks before it leaves. That touches only the person's own requests, and so needs no look-up.
 */
export async function noteStopEverywhere({ store, chat }: Services, user: string, text: string): Promise<void> {
  if (text.length > 100) return;
  const words = bareWords(decodeText(withBotUser(text, chat.identity), { ...chat.identity, users: new Map() }));
  if (meansStop(words) && words.includes('stop')) await LAST_STOPS.set(store.records, user, Date.now(), 26 * HOUR_MS);
}

export async function wasStopped(lane: Lane, { by, at }: Request): Promise<boolean> {
  const stoppedAt = await lane.persist(() => LAST_STOPS.get(lane.services.store.records, by.id));
  // One in the future is from before the clock was set back.
  return !!stoppedAt && at < stoppedAt && stoppedAt <= Date.now();
}

/** Outside a thread, "stop, wrong app" is a stop only while the person has something that it could mean. */
export async function isStopWithReason(lane: Lane, user: string, text: string): Promise<boolean> {
  if (!isStopWithMore(text)) return false;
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
