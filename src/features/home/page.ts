import type { KnownBlock } from '@slack/types';
import { THREADS, type ThreadCard } from '../../conversation/boards.js';
import type { Desk } from '../../conversation/desk.js';
import { threadRow } from '../../conversation/thread-row.js';
import type { Visitor } from '../../runtime/action.js';
import type { LaneContext } from '../../runtime/context.js';
import { context, markup } from '../../ui/blocks.js';
import { listBlocks, ROWS, type Row } from '../../ui/lists.js';
import { waitingFor } from '../approvals/index.js';
import { liveBlocks } from '../deployments/index.js';
import { freezeBlocks } from '../freeze/index.js';
import { releasesWaitingFor } from '../releases/index.js';
import { accountParts } from '../sign-in/index.js';
import { HOME } from './spec.js';
import { runningBlocks } from './status.js';
import { taskBlocks } from './task-blocks.js';

export function publishPage(lane: LaneContext, user: string, parts: KnownBlock[][]): Promise<void> {
  const blocks: KnownBlock[] = [
    context(markup('Question, change and evaluate your agents. Start here, mention Arc, or send it a DM.')),
    ...parts.flatMap((part): KnownBlock[] => [{ type: 'divider' }, ...part]),
  ];
  return lane.part(HOME).services.chat.publishHome(user, blocks, lane.signal);
}

export async function publishHome(lane: Desk, visitor: Visitor, isRefresh?: boolean): Promise<void> {
  const { store, settings } = lane.part(HOME).services;
  const { principal } = visitor.cause;
  const [tasks, frozen, live] = await Promise.all([
    taskBlocks(lane, visitor),
    freezeBlocks(lane, settings.apps, visitor, { isRefresh }),
    liveBlocks(lane, settings.apps, visitor, { isRefresh }),
  ]);
  const rows = (cards: ThreadCard[]): Row[] => cards.slice(0, ROWS).map((card) => threadRow(lane, card, principal));
  await publishPage(lane, visitor.id, [
    ...(await accountParts(lane, visitor.id)),
    ...(frozen.length > 0 ? [frozen] : []),
    listBlocks(
      'Waiting for your approval',
      (await Promise.all([releasesWaitingFor(lane, visitor), waitingFor(lane, visitor)])).flat().slice(0, ROWS),
      'Nothing waits for you.',
    ),
    tasks.apps,
    ...(live.length > 0 ? [live] : []),
    await runningBlocks(lane, visitor),
    [
      ...listBlocks('Your recent threads', rows(await THREADS.read(store, visitor.id, ROWS)), 'You have none yet.'),
      ...tasks.own,
    ],
  ]);
}
