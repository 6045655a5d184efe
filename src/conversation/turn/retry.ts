import { authorOf } from '../../runtime/action.js';
import { hasReason, type Failure } from '../../ui/failure.js';
import { quoteIn } from '../quotes.js';
import { hasUnanswered } from '../reply/panel.js';
import { messageOf, type MessageBody } from '../request.js';
import type { ThreadLane } from '../thread-lane.js';
import type { RunningTurn } from './running-turn.js';

/** Replies that offer Retry stay in the thread's record, so there is a limit to them. */
const MOST_OFFERED = 20;

/** Gives a failed reply its Retry. What people said after the request builds on it, so that does not run either. */
export function offerRetry(turn: RunningTurn, failure: Failure): void {
  const { thread, reply, request, kind } = turn;
  // Arc had the request and may well have carried it out.
  if (kind.mayRetry(thread, request.body) && !hasReason(failure, 'LOST_CONTACT') && request.revised !== 'withdrawn')
    reply.retry = { body: request.body, author: authorOf(request) };
  // Its message may be days old and far up the thread, and whoever presses Retry must know what that sends.
  if (reply.retry && hasReason(failure, 'TOO_LATE')) turn.note(`Not sent: ${quoteIn(thread, reply.id, request)}.`);
  // A reply that nobody can see would name them to nobody, so there each is refused by itself.
  if (!hasReason(failure, 'CANNOT_POST')) {
    const behind = thread.withdraw(
      (each) => thread.queue.includes(each) && ['message', 'text'].includes(each.body.kind),
    );
    reply.setAside = behind.map((each) => ({ ...each, label: thread.describe(each) }));
    for (const { by } of behind) thread.audit({ kind: 'request', user: by.id, outcome: 'set aside' });
  }
  retireOldest(thread);
}

/** Gives an answered message a Retry, if a feature could not give Arc all that it named. */
export function offerAgain({ thread, reply, request, again }: RunningTurn): void {
  const message = messageOf(request);
  if (!again || !message || request.revised === 'withdrawn') return;
  // The button that it came from is used up.
  const body: MessageBody = { ...message, button: undefined, again };
  thread.own.update(reply, { retry: { body, author: authorOf(request) } });
  retireOldest(thread);
}

function retireOldest(thread: ThreadLane): void {
  for (const old of thread.own.panels('reply').filter(hasUnanswered).slice(0, -MOST_OFFERED))
    thread.own.update(old, { retry: undefined, setAside: [] }, 'tidy');
}
