import type { KnownBlock } from '@slack/types';
import type { Visitor } from '../../access/policy.js';
import { say, sayBlocks } from '../../view/answers.js';
import { context, markup, plural, type Message } from '../../view/blocks.js';
import { listBlocks, type Row } from '../../view/overview.js';
import { appLink } from '../../view/reply.js';
import { APPROVALS, readBoard, runningOf, type ApprovalCard, type ThreadCard } from '../boards.js';
import type { Origin, ThreadEntry } from '../entry.js';
import type { Lane } from '../lane.js';
import { appFor } from './apps.js';

export const ROWS = 10;
const MOST_READ = 1_000;

export function threadRow(lane: Lane, { title, channel, root, app, at }: ThreadCard): Row {
  return { title, url: lane.services.chat.permalink(channel, root), detail: lane.services.appNames.of(app), at };
}

export async function runningBlocks(lane: Lane, user: string): Promise<KnownBlock[]> {
  const running = await readBoard<ThreadCard>(lane.services.store, runningOf(user), ROWS * 2);
  return listBlocks(
    'Your running turns',
    running.map((card) => threadRow(lane, card)),
    'Nothing is running.',
  );
}

/** Only cards that the person may answer, in threads that they can see. */
export async function approvalBlocks(lane: Lane, visitor: Visitor): Promise<KnownBlock[]> {
  const waiting = await readBoard<ApprovalCard>(lane.services.store, APPROVALS, MOST_READ);
  const theirs = waiting.filter(({ askers, isPublic, guardsAction }) =>
    visitor.isEditor ? isPublic || askers.includes(visitor.id) : askers.includes(visitor.id) && !guardsAction,
  );
  return listBlocks(
    'Waiting for your approval',
    theirs.slice(0, ROWS).map((card) => threadRow(lane, card)),
    'Nothing waits for you.',
  );
}

export async function statusOf(lane: Lane, { user, channel }: Origin): Promise<Message> {
  const name = await appFor(lane, channel);
  const app = context(markup(`New threads here use ${appLink({ name, label: lane.services.appNames.of(name) })}`));
  return sayBlocks('Your running turns', [...(await runningBlocks(lane, user)), app]);
}

export async function stopAllOf(lane: Lane, { user }: Origin): Promise<Message> {
  const { store } = lane.services;
  const running = await readBoard<ThreadCard>(store, runningOf(user), MOST_READ);
  for (const { lane: target, channel } of running) {
    const stop: ThreadEntry = { kind: 'stop', native: false, user, channel };
    await store.inbox.add(target, lane.lease.lane, stop);
  }
  return say(
    running.length > 0 ? `Stopping your work in ${plural(running.length, 'thread')}.` : 'You have nothing running.',
  );
}
