import { dropUnfinished, type Missed } from '../runtime/catch-up.js';
import { refusalOf } from '../slack/error.js';
import type { PastMessage } from '../slack/history.js';
import { endsReply, hashIn, referenceIn } from '../slack/writers/messages.js';
import type { Posting } from '../slack/writers/posting.js';
import { referenceOf } from '../slack/writers/view.js';
import { reach } from '../studio/app.js';
import { readBook } from '../studio/deployments/book.js';
import { claimEntry } from '../studio/deployments/requests.js';
import { listWork, removeWork } from '../studio/ledger/boards.js';
import { isAnswer, relink } from './recall.js';
import { tellOfLoss } from './recover.js';
import type { ThreadLane } from './thread-lane.js';

// After a restore, Slack is the witness of whether a thread has gone on since the backup. One that has not is as its
// record says, cards and all. One that has keeps its app and its session, and nothing that could act a second time.
// A feature may name panels that go on in either.

function hasChanged({ panel, slots, clean }: Posting, posts: PastMessage[]): boolean {
  // A reply that was growing shows any of its drafts, so only its end is news.
  const isGrowing = panel.type === 'reply' && !clean;
  return posts
    .filter((post) => referenceIn(post) === referenceOf(panel.id))
    .some((post) => {
      const slot = slots.find(({ ts }) => ts === post.ts);
      return (!slot || slot.hash !== hashIn(post)) && (!isGrowing || endsReply(post));
    });
}

/** The bot's own messages. Undefined if Slack will not show them. An outage rejects, and the lane tries again. */
async function postsIn({ services: { chat }, place, signal }: ThreadLane): Promise<PastMessage[] | undefined> {
  try {
    return (await chat.history(place, {}, signal)).filter(({ user }) => user === chat.identity.botUserId);
  } catch (error) {
    if (!refusalOf(error)) throw error;
    return undefined;
  }
}

/** Nothing in this thread will end its work or decide its release now, and both would hold others up. */
async function withdraw(thread: ThreadLane, name: string): Promise<void> {
  const app = reach(thread, name, 'shared');
  for (const board of ['running', 'writing'] as const)
    for (const work of await listWork(app, board))
      if (work.where.lane === thread.name) await removeWork(app, board, work);
  for (const { id, version, where } of (await readBook(app)).claims)
    if (where.lane === thread.name)
      thread.post(claimEntry, app.owner, { kind: 'unclaim', id, version, principal: 'shared' });
}

function hasButtons({ blocks = [] }: PastMessage): boolean {
  return blocks.some(({ type }) => String(type) === 'actions');
}

export async function threadRestored(thread: ThreadLane, missed: Missed): Promise<void> {
  const { record, root } = thread;
  const posts = await postsIn(thread);
  const postings = Object.values(record.postings);
  const salvages = thread.registry.hooks.flatMap((hooks) => hooks.restored?.(thread, posts ?? []) ?? []);
  const kept = postings.filter(({ panel }) => salvages.some(({ panels }) => panels.includes(panel)));
  const others = postings.filter((posting) => !kept.includes(posting));
  for (const slot of kept.flatMap(({ slots }) => slots)) slot.hash = undefined;
  const isKnown = (ts: string): boolean =>
    ts === root || postings.some(({ slots }) => slots.some((slot) => slot.ts === ts));
  const later = posts?.filter(({ ts }) => Number(ts) * 1000 > missed.from && !isKnown(ts)) ?? [];
  if (posts && later.length === 0 && !others.some((posting) => hasChanged(posting, posts))) return;

  const { link, current, queue, aside } = record;
  const running = current?.turn && referenceOf(current.turn.replyId);
  const ends = posts?.filter((post) => endsReply(post) && (later.includes(post) || referenceIn(post) === running));
  const mayBeUnanswered = (ends?.length ?? 0) < queue.length + aside.length + (current ? 1 : 0);
  const isKept = (post: PastMessage): boolean => kept.some(({ panel }) => referenceIn(post) === referenceOf(panel.id));
  const hasDeadButtons = !!posts?.some((post) => hasButtons(post) && !isKept(post));

  await dropUnfinished(thread, missed);
  for (const held of [record.postings, record.copies, record.parts])
    for (const key of Object.keys(held)) if (!kept.some(({ panel }) => panel.id === key)) delete held[key];
  Object.assign(record, { current: undefined, queue: [], aside: [], kept: [], owed: [], shutOut: undefined });
  record.replacedAt = Date.now();
  for (const posting of kept) posting.keptAt = record.replacedAt;
  if (!link) return;
  // A test chat has no answer of Arc's, and stays lost: its next words must not go to Arc unasked.
  const isAnswered = !!posts?.some(isAnswer);
  record.link = undefined;
  record.lost = { why: 'forgotten', starter: link.starter, postedTs: posts?.at(-1)?.ts, isAnswered };
  await withdraw(thread, link.app);
  if (isAnswered || kept.length > 0) {
    relink(thread, link.app, link.starter);
    record.link = link;
  }
  if (!mayBeUnanswered && !hasDeadButtons) return;
  const sentences = [
    '⚠️ The bot was restored from a backup.',
    'Anything unfinished is no longer followed, and is not sent again.',
    `The ${kept.length > 0 ? 'release’s message goes on, but the other buttons' : 'buttons'} above no longer work.`,
    ...salvages.flatMap(({ warning }) => warning ?? []),
    ...(isAnswered || mayBeUnanswered ? ['Mention Arc to ask what it has done.'] : []),
  ];
  tellOfLoss(thread, sentences.join(' '));
}
