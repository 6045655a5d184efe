import { isDm } from '../access/policy.js';
import type { SessionStatus } from '../slack/out/chat.js';
import { HOUR_MS, SESSION_LIFE_MS } from '../timing.js';
import { askerOf } from '../turn/request.js';
import { cardTitle, guardsAction } from '../view/card.js';
import { isLive } from '../view/panel.js';
import { sleep } from '../wait.js';
import {
  APPROVALS,
  ownerKey,
  runningOf,
  threadsOf,
  type ApprovalCard,
  type SessionOwner,
  type ThreadCard,
} from './boards.js';
import type { Thread } from './thread.js';

const SPINNER_RETRY_MS = 5_000;

export async function isPublic(thread: Thread, channel: string): Promise<boolean> {
  if (isDm(channel)) return false;
  return (await thread.services.directory.channel(channel).catch(() => undefined))?.public ?? false;
}

function wantedStatus(thread: Thread): SessionStatus {
  if (thread.display.panels('reply').some(isLive) || thread.record.queue.length > 0) return 'processing';
  return thread.display.panels('card').some((card) => card.card && card.state === 'open') ? 'suspended' : 'active';
}

/** The boards that the thread should be on, each with its item as JSON. */
function wantedBoards(thread: Thread): Record<string, string> {
  const { link, title = 'Untitled', lastAskedAt: at, current, queue, watches } = thread.record;
  if (!link || !at) return {};
  const card: ThreadCard = {
    channel: thread.place.channel,
    root: thread.root,
    app: link.app,
    session: link.session,
    title,
    at,
  };
  const boards = { [threadsOf(link.starter)]: JSON.stringify(card) };
  const requests = [...(current ? [current.request] : []), ...queue];
  for (const { id } of [...requests.map(askerOf), ...[...requests, ...watches].map((each) => each.by)])
    boards[runningOf(id)] = JSON.stringify(card);
  const waiting = thread.display.panels('card').filter((panel) => panel.card && panel.state === 'open');
  if (waiting.length > 0) {
    const approval: Omit<ApprovalCard, 'isPublic'> = {
      ...card,
      title: `${waiting.map(cardTitle).join('; ')}: ${title}`,
      askers: waiting.map((panel) => panel.asker.id),
      guardsAction: waiting.some(guardsAction),
    };
    boards[APPROVALS] = JSON.stringify(approval);
  }
  return boards;
}

async function publishBoards(thread: Thread): Promise<void> {
  const { store } = thread.services;
  const { published, link } = thread.record;
  const wanted = wantedBoards(thread);
  for (const board of Object.keys(published.boards))
    if (!wanted[board]) await store.boards.remove(board, thread.lease.lane);
  for (const [board, item] of Object.entries(wanted)) {
    if (published.boards[board] === item) continue;
    const card: ThreadCard = JSON.parse(item);
    const value = board === APPROVALS ? { ...card, isPublic: await isPublic(thread, card.channel) } : card;
    await store.boards.put(
      board,
      thread.lease.lane,
      value,
      board.startsWith(runningOf('')) ? 24 * HOUR_MS : SESSION_LIFE_MS,
    );
    if (link && board === threadsOf(link.starter)) {
      const owner: SessionOwner = { channel: card.channel, root: card.root, starter: link.starter };
      await store.records.set(ownerKey(card.session), owner, SESSION_LIFE_MS);
    }
  }
  published.boards = wanted;
  await thread.save();
}

async function publishStatus(thread: Thread): Promise<void> {
  const { published, link } = thread.record;
  // Closing a native stream sets a status too, and must not come after ours.
  await thread.display.posted();
  const status = wantedStatus(thread);
  if (status === published.status) return;
  const { chat } = thread.services;
  // Without budget a turn goes without a spinner. In a DM its native stream may still start one.
  const isSkipped = status === 'processing' && !(await chat.reserveStatus(thread.place));
  if (isSkipped && published.status === 'active' && !isDm(thread.place.channel)) {
    await thread.quieter.wait(thread.signal, SPINNER_RETRY_MS);
    return;
  }
  // Stored first: a spinner that a crash leaves behind must be known to the next process.
  if (status === 'processing') published.status = status;
  await thread.save();
  if (!isSkipped) await chat.setStatus(thread.place, status, link?.starter, thread.signal);
  thread.signal.throwIfAborted();
  published.status = status;
  await thread.save();
}

function isAtRest(thread: Thread): boolean {
  return wantedStatus(thread) !== 'processing' && thread.record.published.status !== 'processing';
}

/** Slack cannot be asked for a session's status, so it is set once more when any late call has landed. */
async function recheckSpinner(thread: Thread): Promise<void> {
  await sleep(thread.services.timing.recheckMs, thread.signal);
  if (isAtRest(thread)) Object.assign(thread.record.published, { status: 'processing', doubt: false });
  await thread.save();
}

/** Brings what others see of the thread (lists, Slack's session status and title) into step with its record. */
export function publish(thread: Thread): void {
  const { record, services } = thread;
  const { published } = record;
  thread.loop(
    'boards',
    () => JSON.stringify(wantedBoards(thread)) !== JSON.stringify(published.boards),
    () => publishBoards(thread),
  );
  if (!services.chat.hasAgentSessions) return;
  thread.loop(
    'status',
    () => services.chat.hasAgentSessions && wantedStatus(thread) !== published.status,
    () => publishStatus(thread),
  );
  thread.loop(
    'spinner',
    () => !!published.doubt && isAtRest(thread),
    () => recheckSpinner(thread),
  );
  thread.loop(
    'title',
    () => record.titledBy === 'arc' && record.title !== published.title,
    async () => {
      const { title = '' } = record;
      await services.chat.setTitle(thread.place, title, thread.signal);
      published.title = title;
      await thread.save();
    },
  );
}
