import { HOUR_MS } from '../process/timing.js';
import type { Chore } from '../runtime/context.js';
import { refusalOf } from '../slack/error.js';
import type { Message } from '../slack/message.js';
import { explainRefusal } from '../slack/refusals.js';
import { THREAD_GONE } from '../slack/writers/posting.js';
import { placeName, sayBlocks } from '../ui/answers.js';
import { escape, link, markup, section } from '../ui/blocks.js';
import type { EntryOf } from './entries.js';
import { quoteIn } from './quotes.js';
import type { Reply } from './reply/panel.js';
import { dropWaiting } from './stop.js';
import type { ThreadLane } from './thread-lane.js';
import type { ThreadRecord } from './thread-record.js';
import { deliveryOf, isStoppable } from './reply/machine.js';

// What happens when the bot can no longer write in a thread. Where nobody can see or stop Arc, it must not work on.

/** Slack does not always say that the bot is back, so it looks: soon at first, then hourly, for a week. */
const LOOKING_MS = 7 * 24 * HOUR_MS;

type Owed = ThreadRecord['owed'][number];

function letter(thread: ThreadLane, { code, about }: Owed): Message {
  const where = link(thread.services.chat.permalink(thread.place.channel, thread.root), 'your thread');
  const what = {
    stopped: 'So it stopped your request. Arc may have changed the app before that: /arc changes shows it.',
    dropped: 'So your waiting request was not sent to Arc.',
    unseen: 'Arc has finished, but its answer cannot be shown.',
  }[about];
  const text = `The bot can no longer write in ${where} in ${placeName(thread.place.channel)}. ${what}\n${escape(explainRefusal(code))} Once the bot can write there, it brings the thread up to date.`;
  return sayBlocks('The bot can no longer write in your thread.', [section(markup(text))]);
}

function giveUp(thread: ThreadLane, reply: Reply, code: string): void {
  const { turn, record } = thread;
  const isRunning = turn?.reply === reply && isStoppable(turn.status);
  const owed = new Map<string, Owed['about']>(isRunning ? record.queue.map(({ by }) => [by.id, 'dropped']) : []);
  owed.set(reply.asker.id, isRunning ? 'stopped' : 'unseen');
  reply.wasShutOut = true;
  if (isRunning) {
    const cause = { kind: code === THREAD_GONE ? 'withdrawn' : 'shutOut' } as const;
    turn.stop({ cause, dropped: dropWaiting(thread, () => true).map((each) => quoteIn(thread, reply.id, each)) });
  }
  if (code !== THREAD_GONE) record.owed.push(...[...owed].map(([user, about]) => ({ user, about, code })));
}

async function tell(thread: ThreadLane, owed: Owed): Promise<void> {
  await thread.services.chat.dm(owed.user, letter(thread, owed), thread.signal).catch((error: unknown) => {
    if (!refusalOf(error)) throw error;
    thread.log.warn({ err: error }, 'a DM could not be sent');
  });
  thread.record.owed.shift();
}

export async function applyMembership(thread: ThreadLane, { isIn }: EntryOf<'membership'>): Promise<void> {
  const { directory } = thread.services;
  const { channel } = thread.place;
  if (isIn) return thread.panels.display.mend();
  // A silent turn writes nothing, and would not notice for minutes. But the event may be late, and the bot back.
  directory.forgetChannel(channel);
  const isBack = (await directory.channel(channel).catch(() => undefined))?.botIsIn;
  const { turn } = thread;
  if (!isBack && turn && isStoppable(turn.status) && !turn.reply.wasShutOut)
    giveUp(thread, turn.reply, 'not_in_channel');
  return undefined;
}

function lookChores(thread: ThreadLane): Chore[] {
  const { record, panels, services } = thread;
  const code = panels.display.shutOut;
  if (!code && record.shutOut && Object.values(record.postings).every(({ clean }) => clean)) {
    record.shutOut = undefined;
    // Slack refused the end of the spinner too.
    thread.doubtSlack();
  }
  if (!code || code === THREAD_GONE) return [];
  const looks = (record.shutOut ??= { since: Date.now(), lookedAt: Date.now() });
  const lastedMs = looks.lookedAt - looks.since;
  const run = (): void => {
    looks.lookedAt = Date.now();
    panels.display.mend();
  };
  const dueAt = looks.lookedAt + Math.min(HOUR_MS, Math.max(services.timing.retryMs * 120, lastedMs / 4));
  return lastedMs < LOOKING_MS ? [{ key: 'mend', dueAt, run }] : [];
}

export function shutOutChores(thread: ThreadLane): Chore[] {
  const { record } = thread;
  const [owed] = record.owed;
  // A request that has not left is refused by its own turn.
  const unseen = thread.own.panels('reply').flatMap((reply): Chore[] => {
    const code = record.postings[reply.id]?.refusal;
    const matters = code && !reply.wasShutOut && deliveryOf(reply.status) !== 'unsent';
    return matters && !record.postings[reply.id]?.delivered
      ? [{ key: 'shut-out', run: () => giveUp(thread, reply, code) }]
      : [];
  });
  return [...unseen, ...(owed ? [{ key: 'tell', run: () => tell(thread, owed) }] : []), ...lookChores(thread)];
}
