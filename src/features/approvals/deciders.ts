import { ANYBODY, barredApprovers, type Hands } from '../../access/two-editors.js';
import { editorsBut, mentionsBut } from '../../conversation/sharing/deciders.js';
import type { Reach } from '../../conversation/sharing/shared.js';
import type { Thread } from '../../conversation/thread.js';
import type { Turn, TurnEnd } from '../../conversation/turn.js';
import { within } from '../../process/wait.js';
import { authorOf, type Author } from '../../runtime/action.js';
import { isPlainMessage } from './cards.js';
import { APPROVALS, type CardPanel } from './spec.js';

// Keeps track of who has sent Arc words, which is what the rule for two editors goes by.

const LOOKUP_MS = 3_000;

function barredBy(thread: Thread, hands: Hands): string[] {
  return barredApprovers(thread.part(APPROVALS).services.policy.app(thread.link.app), hands);
}

/** A bare yes or no is no words, and neither is the result of long work. */
function hasWords(thread: Thread, { request }: Turn): boolean {
  const body = thread.part(APPROVALS).own(request);
  return body?.kind === 'decision' ? 'answerText' in body.answer : isPlainMessage(request);
}

/** Those who could not approve a card of this turn. What it edits is theirs too, when it comes to a release. */
export function handsOn(thread: Thread, turn: Turn): string[] {
  const { involved, speaker } = thread.part(APPROVALS).state;
  const asker = hasWords(thread, turn) ? authorOf(turn.request) : (speaker ?? turn.asker);
  return barredBy(thread, { asker, speakers: involved });
}

/** Whose words the session has had, once this turn is counted. One that was taken up from the console is its resumer's. */
export function handsAfter(thread: Thread, turn: Turn): Hands & { asker: Author } {
  const { involved, speaker } = thread.part(APPROVALS).state;
  const author = authorOf(turn.request);
  if (turn.delivery !== 'unsent' && hasWords(thread, turn))
    return { asker: author, speakers: [...new Set([...involved, author.id])] };
  const asker = speaker ?? turn.asker;
  return { asker, speakers: turn.approval && turn.delivery === 'accepted' ? [] : involved };
}

export function noteHands(thread: Thread, turn: Turn, { ending, mayHaveArrived }: TurnEnd): void {
  if (!(turn.approval ? ending.kind === 'answered' : mayHaveArrived)) return;
  const { state } = thread.part(APPROVALS);
  const { asker, speakers } = handsAfter(thread, turn);
  state.speaker = asker;
  state.involved = speakers;
}

/** Slack cannot stand in for the record: a reply to a card, for one, is in no message of its author's. */
export function loseHands(thread: Thread): void {
  thread.part(APPROVALS).state.involved = [ANYBODY];
}

/** Those who had a hand in it when it was raised stay out, even if another card is approved first. */
export function barredFrom(thread: Thread, { speaker, involved }: CardPanel): string[] {
  return barredBy(thread, { asker: speaker, speakers: [...involved, ...thread.part(APPROVALS).state.involved] });
}

export async function decidersBut(thread: Thread, barred: string[], asker: string): Promise<Reach> {
  const [deciders, mentions] = await Promise.all([editorsBut(thread, barred), mentionsBut(thread, [asker, ...barred])]);
  return { deciders, mentions };
}

/** Who can approve the cards that a turn raises. Undefined if Slack does not say in time. */
export function findDeciders(thread: Thread, turn: Turn): Promise<Reach | undefined> {
  const barred = barredBy(thread, handsAfter(thread, turn));
  return within(
    LOOKUP_MS,
    decidersBut(thread, barred, turn.asker.id).catch(() => undefined),
  );
}
