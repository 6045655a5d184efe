import type { ThreadCard } from '../../conversation/boards.js';
import { threadRow } from '../../conversation/thread-row.js';
import type { Thread } from '../../conversation/thread.js';
import type { Visitor } from '../../runtime/action.js';
import type { Chore, LaneContext } from '../../runtime/context.js';
import type { Listing } from '../../runtime/records.js';
import { isDm } from '../../slack/place.js';
import type { Store } from '../../store/store.js';
import type { Row } from '../../ui/lists.js';
import { openCards } from './cards.js';
import { barredFrom } from './deciders.js';
import { isPublic } from './raise.js';
import { APPROVALS, guardsAction, WAITING, type CardPanel, type Waiting } from './spec.js';
import { cardTitle } from './view.js';

const MOST_READ = 1_000;

/** The cards on which Arc has paused. Option questions pause nothing. */
export function pausingCards(thread: Thread): CardPanel[] {
  return openCards(thread).filter((panel) => panel.card);
}

/** For a card of format 1, which was raised without this being noted. */
export function visibilityChores(thread: Thread): Chore[] {
  const { state } = thread.part(APPROVALS);
  const run = async (): Promise<void> => {
    state.isPublic = await isPublic(thread);
  };
  return state.isPublic === undefined && pausingCards(thread).length > 0 ? [{ key: 'visibility', run }] : [];
}

export function waitingListings(thread: Thread, card: ThreadCard): Listing[] {
  const waiting = pausingCards(thread);
  if (waiting.length === 0) return [];
  const cards = waiting.map((panel) => ({
    title: cardTitle(panel),
    asker: panel.asker,
    guardsAction: guardsAction(panel),
    barred: guardsAction(panel) ? barredFrom(thread, panel) : [],
    sent: panel.route?.state === 'sent' ? { channel: panel.route.channel, editor: panel.route.editor?.id } : undefined,
  }));
  return [WAITING.listing('', { ...card, cards, isPublic: !!thread.part(APPROVALS).state.isPublic })];
}

async function isIn(lane: LaneContext, user: string, channel: string): Promise<boolean> {
  const { directory } = lane.part(APPROVALS).services;
  return !isDm(channel) && (await directory.channelMembers(channel).catch((): string[] => [])).includes(user);
}

/** A thread that the person cannot see is not named: only the card that was sent to them is. */
async function rowsOf(lane: LaneContext, waiting: Waiting, { id, cause }: Visitor): Promise<Row[]> {
  const isEditor = await lane.part(APPROVALS).services.policy.may(id, waiting.app, 'edit');
  const theirs = waiting.cards.filter((card) =>
    card.guardsAction ? isEditor && !card.barred.includes(id) : isEditor || card.asker.id === id,
  );
  if (theirs.length === 0) return [];
  const sees =
    waiting.isPublic || waiting.cards.some(({ asker }) => asker.id === id) || (await isIn(lane, id, waiting.channel));
  const row = threadRow(lane, waiting, cause.principal);
  return theirs.flatMap(({ title, asker, sent }): Row[] => {
    const detail = [asker.name && `asked by ${asker.name}`, row.detail].filter(Boolean).join(' · ');
    if (sees) return [{ ...row, title: [title, waiting.title].filter(Boolean).join(': '), detail }];
    return sent && (sent.editor ?? id) === id ? [{ title, channel: sent.channel, detail, at: row.at }] : [];
  });
}

/** The cards that the person may answer, and can get at. */
export async function waitingFor(lane: LaneContext, visitor: Visitor): Promise<Row[]> {
  const all = await WAITING.read(lane.part(APPROVALS).services.store, '', MOST_READ);
  return (await Promise.all(all.map((waiting) => rowsOf(lane, waiting, visitor)))).flat();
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
        asker: asker.name || 'somebody',
        title: title || 'A card',
        channel,
        root,
        at,
        isPublic: isOpenToAll,
      })),
  );
}
