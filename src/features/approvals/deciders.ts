import type { Actor } from '../../access/policy.js';
import type { Thread } from '../../conversation/thread.js';
import type { Turn, TurnEnd } from '../../conversation/turn/turn.js';
import { within } from '../../process/wait.js';
import { APPROVALS, type CardPanel, type Deciders } from './spec.js';

// On a production app an approval must be a second person's: nobody approves what they have had a hand in.

export const MOST_NAMED = 20;
const LOOKUP_MS = 3_000;

function isProduction(thread: Thread): boolean {
  return thread.part(APPROVALS).services.policy.app(thread.link.app).production;
}

/** Whether the request can steer what Arc does next. A bare yes or no cannot. */
function steers(thread: Thread, { request }: Turn): boolean {
  const body = thread.part(APPROVALS).own(request);
  return body?.kind === 'decision' ? 'answerText' in body.answer : request.body.kind !== 'join';
}

/** Who has sent the session a request or a reply since its last approval, once this turn is counted. */
function involvedAfter(thread: Thread, turn: Turn): string[] {
  const { involved } = thread.part(APPROVALS).state;
  if (turn.approval && turn.delivery === 'accepted') return [];
  return steers(thread, turn) ? [...new Set([...involved, turn.request.by.id])] : involved;
}

/** A request in somebody's own words begins a new chain of cards. */
export function noteAuthors(thread: Thread, { request }: Turn): void {
  const { body, author, by } = request;
  if (body.kind === 'message' || body.kind === 'text')
    thread.part(APPROVALS).state.authors = author && author.id !== by.id ? [author.id] : [];
}

export function noteInvolved(thread: Thread, turn: Turn, { ending, mayHaveArrived }: TurnEnd): void {
  if (turn.approval ? ending.kind === 'answered' : mayHaveArrived)
    thread.part(APPROVALS).state.involved = involvedAfter(thread, turn);
}

/** Those who had a hand in it when it was raised stay out, even if another card is approved first. */
export function barredFrom(thread: Thread, panel: CardPanel): string[] {
  return isProduction(thread)
    ? [...new Set([panel.asker.id, ...panel.authors, ...panel.involved, ...thread.part(APPROVALS).state.involved])]
    : [];
}

export async function editorsBut(thread: Thread, barred: string[]): Promise<Deciders> {
  const { policy, directory } = thread.part(APPROVALS).services;
  const { app } = thread.link;
  const { editors } = policy.app(app);
  if (editors.includes('*')) return 'everybody';
  const lists = await Promise.all(editors.map(async (id) => (id.startsWith('S') ? directory.groupMembers(id) : [id])));
  const ids = [...new Set(lists.flat())].filter((id) => !barred.includes(id)).slice(0, MOST_NAMED);
  // A group may hold guests, and a list people who have left.
  const people = await Promise.all(ids.map((id) => policy.admit(id, app)));
  return people.flatMap((each): Actor[] =>
    typeof each === 'object' && each.isEditor ? [{ id: each.id, name: each.name }] : [],
  );
}

/** Who can approve the cards that a turn raises. Undefined if Slack does not say in time. */
export function findDeciders(thread: Thread, turn: Turn): Promise<Deciders | undefined> {
  const barred = isProduction(thread)
    ? [turn.asker.id, ...thread.part(APPROVALS).state.authors, ...involvedAfter(thread, turn)]
    : [];
  return within(
    LOOKUP_MS,
    editorsBut(thread, barred).catch(() => undefined),
  );
}
