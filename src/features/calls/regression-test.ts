import { messageOf, textBodyOf } from '../../conversation/request.js';
import type { Thread } from '../../conversation/thread.js';
import type { Turn, TurnEnd } from '../../conversation/turn.js';
import { typedText } from '../../conversation/typed-text.js';
import { bareWords } from '../../ui/normalise.js';
import { titleOf } from './bring.js';
import { CALLS } from './spec.js';

// Most people fix first, so the offer of a test returns under each answer until somebody takes it.

const OFFER = 'Make this a regression test';
const TYPED = /^(?:please )?make (?:this|it|that|these)(?: calls?)?(?: into| a| into a)? regression tests?\b/;

function asksForTest(thread: Thread, { request }: Turn): boolean {
  const words = textBodyOf(request)?.text ?? typedText(thread, messageOf(request)?.content.text ?? '');
  return TYPED.test(bareWords(words.slice(0, 200)));
}

/** Some turns later, "this" could be the fix. The call is not read again, so whoever may ask here can press. */
export function sayWhichCalls(thread: Thread, turn: Turn): void {
  const { untested } = thread.part(CALLS).state;
  if (!untested || !asksForTest(thread, turn)) return;
  const calls = untested.map(({ app, id }) => `call ${id} of ${titleOf(thread, turn, app)}`).join(', ');
  thread.tellArc(
    `Unless the request names another call, a regression test is to cover ${calls}. Write it as an evaluation of this app from the transcript that you were given earlier, with the caller’s turns and what the agent should have done. If you no longer have the transcript, ask for the call’s link.`,
    'beside',
  );
}

export function offerTest(thread: Thread, turn: Turn, { ending, arrived }: TurnEnd): void {
  const { state } = thread.part(CALLS);
  const { latest } = state;
  if (arrived && latest?.reference === turn.reference && latest.given.length > 0) state.untested = latest.given;
  if (ending.kind === 'answered' && asksForTest(thread, turn)) state.untested = undefined;
  if (state.untested) turn.offer(OFFER);
}
