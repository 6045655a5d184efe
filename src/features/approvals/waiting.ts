import { ANYBODY, bars } from '../../access/two-editors.js';
import type { ThreadCard } from '../../conversation/boards.js';
import type { Ongoing } from '../../conversation/hooks.js';
import type { AwaitedApproval } from '../../conversation/sharing/shared.js';
import { threadRow } from '../../conversation/thread-row.js';
import type { Thread } from '../../conversation/thread.js';
import type { Visitor } from '../../runtime/action.js';
import type { LaneContext } from '../../runtime/context.js';
import type { Listing } from '../../runtime/records.js';
import { isDm } from '../../slack/place.js';
import type { Store } from '../../store/store.js';
import { plural } from '../../ui/blocks.js';
import type { Row } from '../../ui/lists.js';
import { openCards } from './cards.js';
import { barredFrom } from './deciders.js';
import { APPROVALS, guardsAction, needsRelease, WAITING, type CardPanel, type Waiting } from './spec.js';
import { cardTitle } from './view.js';

const MOST_READ = 1_000;
const MOST_COUNTED = 10_000;

/** The cards on which Arc has paused. Option questions pause nothing. */
function pausingCards(thread: Thread): CardPanel[] {
  return openCards(thread).filter((panel) => panel.card);
}

function waitingListings(thread: Thread, card: ThreadCard): Listing[] {
  const waiting = pausingCards(thread);
  if (waiting.length === 0) return [];
  const cards = waiting.map((panel) => ({
    title: cardTitle(panel),
    asker: panel.asker,
    guardsAction: guardsAction(panel),
    barred: needsRelease(panel) ? [ANYBODY] : guardsAction(panel) ? barredFrom(thread, panel) : [],
    raisedAt: panel.raisedAt,
    sent: panel.route?.state === 'sent' ? { channel: panel.route.channel, editor: panel.route.editor?.id } : undefined,
  }));
  return [WAITING.listing('', { ...card, cards, isPublic: !!thread.part(APPROVALS).state.isPublic })];
}

export function ongoingCards(thread: Thread): Ongoing[] {
  const open = openCards(thread);
  if (open.length === 0) return [];
  const owners = open.filter((panel) => guardsAction(panel) && !needsRelease(panel)).map(({ asker }) => asker.id);
  const sentence =
    'A card above is still open, and can be approved. To end it, its asker presses Withdraw, or an editor declines it.';
  return [
    {
      status: `${plural(open.length, 'card')} waiting for an answer.`,
      outlastsStop: owners.length > 0 ? { owners, sentence } : undefined,
      awaitsPerson: pausingCards(thread).length > 0,
      listings: (card) => waitingListings(thread, card),
    },
  ];
}

async function isIn(lane: LaneContext, user: string, channel: string): Promise<boolean> {
  const { directory } = lane.part(APPROVALS).services;
  return !isDm(channel) && (await directory.channelMembers(channel).catch((): string[] => [])).includes(user);
}

/** A thread that the person cannot see is not named: only the card that was sent to them is. */
async function rowsOf(lane: LaneContext, waiting: Waiting, { id, cause }: Visitor): Promise<Row[]> {
  const isEditor = await lane.part(APPROVALS).services.policy.may(id, waiting.app, 'edit');
  const theirs = waiting.cards.filter((card) =>
    card.guardsAction ? isEditor && !bars(card.barred, id) : isEditor || card.asker.id === id,
  );
  if (theirs.length === 0) return [];
  const sees =
    waiting.isPublic || waiting.cards.some(({ asker }) => asker.id === id) || (await isIn(lane, id, waiting.channel));
  const row = threadRow(lane, waiting, cause.principal);
  return theirs.flatMap(({ title, asker, sent }): Row[] => {
    const detail = `asked by ${asker.name} · ${row.detail}`;
    if (sees) return [{ ...row, title: [title, waiting.title].filter(Boolean).join(': '), detail }];
    return sent && (sent.editor ?? id) === id ? [{ title, channel: sent.channel, detail, at: row.at }] : [];
  });
}

/** The cards that the person may answer, and can get at. */
export async function waitingFor(lane: LaneContext, visitor: Visitor): Promise<Row[]> {
  const all = await WAITING.read(lane.part(APPROVALS).services.store, '', MOST_READ);
  return (await Promise.all(all.map((waiting) => rowsOf(lane, waiting, visitor)))).flat();
}

/** The lanes of the threads in which an action on the app waits for approval. */
export async function threadsWaitingOn(store: Store, app: string): Promise<string[]> {
  const threads = await WAITING.read(store, '', MOST_READ);
  return threads
    .filter((each) => each.app === app && each.cards.some((card) => card.guardsAction))
    .map(({ lane }) => lane);
}

/** Every card on which an action waits for approval. One with no time of its own has that of its thread's last request. */
export async function cardsWaiting({ store }: { store: Store }): Promise<AwaitedApproval[]> {
  return (await WAITING.read(store, '', MOST_COUNTED)).flatMap(({ app, lane, at, cards }) =>
    cards.filter((card) => card.guardsAction).map(({ raisedAt = at }) => ({ app, lane, since: raisedAt })),
  );
}

/** An action that waits for approval. Its title names the action, never the asker's words. */
export interface WaitingAction extends Pick<Waiting, 'channel' | 'root' | 'at' | 'isPublic'> {
  asker: string;
  title: string;
}

export async function waitingOn(store: Store, app: string): Promise<WaitingAction[]> {
  const threads = (await WAITING.read(store, '', MOST_READ)).filter((each) => each.app === app);
  return threads.flatMap(({ cards, channel, root, at, isPublic: isOpenToAll }) =>
    cards
      .filter((card) => card.guardsAction)
      .map(({ asker, title }) => ({
        asker: asker.name,
        title,
        channel,
        root,
        at,
        isPublic: isOpenToAll,
      })),
  );
}
